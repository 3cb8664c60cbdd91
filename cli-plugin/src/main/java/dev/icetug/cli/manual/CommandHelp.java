package dev.icetug.cli.manual;

import dev.icetug.cli.Icetug;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The help of one command as plain text, for the pages and scripts that are made from it. */
record CommandHelp(
    String name, String summary, String description, List<Entry> entries, List<String> examples) {
  /** An option, or with no names, a parameter. {@code value} is empty for a flag. */
  record Entry(List<String> names, String value, String text) {
    String usage() {
      return (String.join(", ", names) + " " + value).strip();
    }
  }

  static List<CommandHelp> all() {
    return Icetug.commands().getSubcommands().values().stream()
        .map(command -> of(command.getCommandSpec()))
        .toList();
  }

  private static CommandHelp of(CommandSpec spec) {
    Stream<ArgSpec> arguments =
        Stream.concat(
            spec.positionalParameters().stream(),
            spec.options().stream().sorted(Comparator.comparingInt(OptionSpec::order)));
    return new CommandHelp(
        spec.name(),
        text(spec.usageMessage().header()),
        text(spec.usageMessage().description()),
        arguments
            .map(
                argument ->
                    new Entry(
                        argument instanceof OptionSpec option ? List.of(option.names()) : List.of(),
                        argument.arity().max() == 0 ? "" : argument.paramLabel(),
                        text(argument.description())))
            .toList(),
        Stream.of(spec.usageMessage().footer())
            .filter(line -> line.startsWith("  "))
            .map(line -> line.substring(2))
            .toList());
  }

  private static String text(String[] lines) {
    return String.join(" ", lines).replace("%%", "%");
  }
}
