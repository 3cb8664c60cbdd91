package dev.icetug.cli.manual;

import static java.util.Objects.requireNonNull;

import dev.icetug.cli.Icetug;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import picocli.AutoComplete;

/** Writes the man pages, the completion scripts and the command reference into a folder. */
public final class Manuals {
  private Manuals() {}

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    List<CommandHelp> commands = CommandHelp.all();
    write(folder.resolve("man/man1/icetug.1"), ManPages.overview(commands));
    for (CommandHelp command : commands) {
      write(folder.resolve("man/man1/icetug-" + command.name() + ".1"), ManPages.page(command));
    }
    write(
        folder.resolve("bash-completion/completions/icetug"),
        AutoComplete.bash("icetug", Icetug.commands()));
    write(folder.resolve("zsh/site-functions/_icetug"), ZshCompletion.script(commands));
    write(folder.resolve("doc/commands.md"), reference());
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.writeString(file, text);
  }

  /** The text of {@code docs/commands.md}. */
  public static String reference() {
    List<CommandHelp> commands = CommandHelp.all();
    List<CommandHelp.Entry> shared =
        commands.get(0).entries().stream()
            .filter(
                entry -> commands.stream().allMatch(command -> command.entries().contains(entry)))
            .toList();
    StringBuilder page =
        new StringBuilder(
                """
                # Commands

                This page is generated from the commands' own help. Every command takes the options below, before
                or after its name, and Hadoop's `-fs`, `-jt`, `-libjars`, `-files`, `-archives` and `-tokenCacheFile`.
                [Exit codes](moving.md#exit-codes) are the same for all.
                """)
            .append(table(shared));
    for (CommandHelp command : commands) {
      page.append(
              "\n## %s\n\n%s\n\n```sh\n%s\n```\n"
                  .formatted(
                      command.name(),
                      (command.summary() + " " + command.description()).strip(),
                      String.join("\n", command.examples())))
          .append(
              table(command.entries().stream().filter(entry -> !shared.contains(entry)).toList()));
    }
    return page.toString();
  }

  private static String table(List<CommandHelp.Entry> entries) {
    return entries.stream()
        .map(entry -> "| `%s` | %s |\n".formatted(entry.usage(), entry.text()))
        .collect(Collectors.joining("", "\n| Argument | Meaning |\n|---|---|\n", ""));
  }
}
