package dev.icetug.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.Lines;
import dev.icetug.core.Secrets;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;

/** Masks the secrets that a user gave, wherever a message or a library's log might repeat them. */
public final class Redactor {
  /** A shorter value would mask innocent words. */
  private static final int MIN_LENGTH = 6;

  private final Set<String> secrets =
      new ConcurrentSkipListSet<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  /** Learns from the raw arguments, because an error may quote one that was never understood. */
  public Redactor(List<String> arguments, Map<String, String> environment) {
    arguments.forEach(this::learnFromArgument);
    Stream.of("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
        .forEach(name -> learn(name, environment.getOrDefault(name, "")));
  }

  /** Takes an argument that may be a setting, with or without its option. */
  public void learnFromArgument(String argument) {
    String[] parts = argument.replaceFirst("^--?[\\w-]+=(?=.*=)", "").split("=", 2);
    if (parts.length == 2 && !parts[0].contains("/")) {
      learn(parts[0], parts[1]);
    }
  }

  public void learn(String key, String value) {
    if (Secrets.isSecretKey(key) && value.length() >= MIN_LENGTH) {
      secrets.add(value);
    }
  }

  public String mask(String text) {
    String masked = text;
    for (String secret : secrets) {
      masked = masked.replace(secret, "***");
    }
    return masked;
  }

  /** A stream for libraries' logs that masks each line, and keeps it one line. */
  public PrintStream masking(PrintStream target) {
    return new PrintStream(target, true, UTF_8) {
      @Override
      public void print(String text) {
        super.print(Lines.single(mask(String.valueOf(text))));
      }

      @Override
      public void print(Object value) {
        print(String.valueOf(value));
      }
    };
  }
}
