package dev.icetug.core.text;

import dev.icetug.core.IcetugException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces {@code ${env:NAME}} in the files that users write, so that secrets can stay out of them.
 */
public record Variables(Map<String, String> environment) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{env:([^}]*)}");

  /** A variable's value is used as it is, and is not searched for further references. */
  public String expand(String text, Function<String, IcetugException> whenUnset) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            reference -> {
              String value = environment.get(reference.group(1));
              if (value == null) {
                throw whenUnset.apply(reference.group(1));
              }
              return Matcher.quoteReplacement(value);
            });
  }

  /** Leaves a reference to an unset variable as it is. */
  public String expandKnown(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            reference ->
                Matcher.quoteReplacement(
                    environment.getOrDefault(reference.group(1), reference.group())));
  }

  /** The variables that a text refers to and that are set. */
  public Map<String, String> usedIn(String text) {
    Map<String, String> used = new HashMap<>();
    for (MatchResult reference : REFERENCE.matcher(text).results().toList()) {
      String value = environment.get(reference.group(1));
      if (value != null) {
        used.put(reference.group(1), value);
      }
    }
    return used;
  }
}
