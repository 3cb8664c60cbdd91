package dev.icetug.cli.manual;

import dev.icetug.core.Shell;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Help as a completion function that zsh loads from its {@code fpath}. */
final class ZshCompletion {
  private ZshCompletion() {}

  static String script(List<CommandHelp> commands) {
    return """
    #compdef icetug

    if ((CURRENT == 2)); then
      local -a choices=(
    %s  )
      _describe command choices
      return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
    %sesac
    """
        .formatted(
            commands.stream()
                .map(
                    command ->
                        "    " + Shell.quote(command.name() + ":" + command.summary()) + "\n")
                .collect(Collectors.joining()),
            commands.stream().map(ZshCompletion::branch).collect(Collectors.joining()));
  }

  private static String branch(CommandHelp command) {
    return command.entries().stream()
        .flatMap(ZshCompletion::specs)
        .map(spec -> " \\\n    " + Shell.quote(spec))
        .collect(Collectors.joining("", "  " + command.name() + ") _arguments", " ;;\n"));
  }

  private static Stream<String> specs(CommandHelp.Entry entry) {
    String value = entry.value().isEmpty() ? "" : ":" + entry.value() + ":_files";
    return entry.names().isEmpty()
        ? Stream.of(value)
        : entry.names().stream()
            .map(
                name ->
                    "*%s[%s]%s"
                        .formatted(name, entry.text().replaceAll("[\\[\\]:]", "\\\\$0"), value));
  }
}
