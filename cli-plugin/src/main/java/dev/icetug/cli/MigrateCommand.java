package dev.icetug.cli;

import dev.icetug.cli.output.Documents;
import dev.icetug.cli.output.HtmlReport;
import dev.icetug.cli.output.MoveText;
import dev.icetug.cli.output.Terminal;
import dev.icetug.core.JsonObject;
import dev.icetug.migrator.Migration;
import dev.icetug.migrator.MoveOptions;
import dev.icetug.migrator.MoveResult;
import dev.icetug.verifier.VerifyOptions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code migrate}. */
@Command(
    name = "migrate",
    header = "Move tables: rewrite, copy, verify, and only then publish.",
    description =
        "Never writes to the source. Running it again resumes, or catches up with new commits.",
    footer = {
      "%nExample:",
      "  ${ROOT-COMMAND-NAME} migrate -l hdfs://nn/db/orders -t s3://lake/orders"
    })
final class MigrateCommand implements Subcommand {
  @Option(
      names = {"-l", "--table-location"},
      required = true,
      paramLabel = "TABLE",
      order = 1,
      description = "A metadata file, or a table's folder.")
  private String table;

  @Mixin private MappingOptions mapping = new MappingOptions();

  @Option(
      names = "--verify",
      paramLabel = "LEVEL",
      order = 20,
      description = "structure (the default), bytes or rows.")
  private VerifyOptions.@Nullable Level level;

  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      order = 21,
      description = "Default: _icetug/ under the table's new location.")
  private @Nullable String stateDir;

  @Option(
      names = "--side-by-side",
      order = 22,
      description =
          "Give rewritten files new names. This is automatic for one store under two names.")
  private boolean sideBySide;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      order = 23,
      description = "Also write a self-contained HTML report.")
  private @Nullable String report;

  @Option(
      names = "--dry-run",
      order = 24,
      description = "Write nothing. List the problems, and what would be moved.")
  private boolean dryRun;

  @Mixin private CopyingOptions copying = new CopyingOptions();

  @Mixin private SharedOptions shared = new SharedOptions();

  @Override
  public int run(Invocation invocation) {
    MoveOptions options =
        new MoveOptions(
            mapping.requiredPrefixes(),
            Objects.requireNonNullElse(level, VerifyOptions.Level.STRUCTURE),
            mapping.currentSnapshotOnly,
            mapping.allowDormantDeletes,
            sideBySide,
            copying.overwrite,
            copying.trustSizes,
            copying.engine(),
            true,
            dryRun);
    try (Session session = shared.open(invocation)) {
      Optional.ofNullable(report).ifPresent(session::checkReportName);
      MoveResult move =
          Migration.run(
              session.sides(), session.workers(), table, Optional.ofNullable(stateDir), options);
      session.endOfWork();
      Terminal terminal = session.terminal();
      terminal.lines(MoveText.lines(move, dryRun));
      move.error().ifPresent(error -> terminal.notice("Error: " + error.getMessage()));
      if (report != null) {
        session.writeReport(
            report,
            "Table migration",
            List.of(
                new HtmlReport.Section(
                    move.name(),
                    move.outcome().label(),
                    move.verification(),
                    move.error().map(Throwable::getMessage))));
      }
      JsonObject json =
          new JsonObject().put("dry_run", dryRun).put("tables", List.of(Documents.move(move)));
      move.error().ifPresent(error -> json.put("error", Documents.error(error)));
      terminal.document("migrate", json);
      return move.error()
          .map(ExitCode::of)
          .or(() -> move.verification().map(ExitCode::of))
          .orElse(ExitCode.OK);
    }
  }
}
