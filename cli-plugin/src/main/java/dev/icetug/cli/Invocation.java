package dev.icetug.cli;

import dev.icetug.cli.output.Terminal;
import dev.icetug.core.Shell;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What one run of the program was given besides its options. */
record Invocation(Terminal terminal, Map<String, String> environment, boolean interactive) {
  /** The program's name as the user typed it, for help and next steps. Launchers set it. */
  static String programName() {
    return System.getProperty("icetug.command", "icetug");
  }

  static String version() {
    return "icetug "
        + Objects.requireNonNullElse(
            Invocation.class.getPackage().getImplementationVersion(), "(unpackaged)");
  }

  /** A command that the user can paste. */
  static String suggestion(String... words) {
    return programName()
        + Arrays.stream(words).map(word -> " " + Shell.quote(word)).collect(Collectors.joining());
  }
}
