package dev.icetug.cli.manual;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Help as roff. */
final class ManPages {
  private ManPages() {}

  static String overview(List<CommandHelp> commands) {
    return opening(
            "icetug",
            "Move Apache Iceberg tables, and prove that the copy is the same table.",
            "icetug COMMAND [OPTION]...")
        + ".SH COMMANDS\n"
        + commands.stream()
            .map(command -> item("icetug-" + command.name() + "(1)", command.summary()))
            .collect(Collectors.joining())
        + ".SH ENVIRONMENT\n"
        + item("ICETUG_JAVA_HOME, JAVA_HOME", "The Java to run on, 17 or later.")
        + item("ICETUG_OPTS", "Options for Java, such as -Xmx8g.")
        + item("ICETUG_CLASSPATH", "More jars, such as a JDBC driver.")
        + item("HADOOP_CONF_DIR, OZONE_CONF_DIR", "Folders of cluster settings.")
        + ".SH EXIT STATUS\n"
        + line(
            "0 done, 1 a check failed, 2 wrong usage, 3 input refused, 4 storage or a catalog"
                + " failed, 5 something could not be verified.");
  }

  static String page(CommandHelp command) {
    return opening(
            "icetug-" + command.name(),
            command.summary(),
            "icetug "
                + command.name()
                + " [OPTION]..."
                + command.entries().stream()
                    .filter(entry -> entry.names().isEmpty())
                    .map(entry -> " " + entry.value())
                    .collect(Collectors.joining()))
        + ".SH DESCRIPTION\n"
        + line((command.summary() + " " + command.description()).strip())
        + ".SH OPTIONS\n"
        + command.entries().stream()
            .map(entry -> item(entry.usage(), entry.text()))
            .collect(Collectors.joining())
        + ".SH EXAMPLES\n.nf\n"
        + command.examples().stream().map(ManPages::line).collect(Collectors.joining())
        + ".fi\n.SH SEE ALSO\nicetug(1)\n";
  }

  private static String opening(String name, String summary, String synopsis) {
    return ".TH %s 1\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n%s"
        .formatted(name.toUpperCase(Locale.ROOT), name, escaped(summary), line(synopsis));
  }

  private static String item(String term, String text) {
    return ".TP\n\\fB" + escaped(term) + "\\fR\n" + line(text);
  }

  /** The zero-width mark keeps a leading dot or quote from being a request. */
  private static String line(String text) {
    return "\\&" + escaped(text) + "\n";
  }

  private static String escaped(String text) {
    return text.replace("\\", "\\e").replace("-", "\\-");
  }
}
