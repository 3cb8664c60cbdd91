package dev.icetug.migrator;

import dev.icetug.copy.WorkFolder;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Workers;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Sides;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.MoveResult.Outcome;
import dev.icetug.rewriter.PinnedTable;
import java.time.Instant;
import java.util.Optional;

/** Moves a table, and keeps the state that lets a later run resume or catch up. */
public final class Migration {
  private Migration() {}

  /** A failure is returned as a result, unless it is one of usage. */
  public static MoveResult run(
      Sides sides,
      Workers workers,
      String typedTable,
      Optional<String> stateDir,
      MoveOptions options) {
    Optional<String> file = Optional.empty();
    try {
      file = Optional.of(TableLocator.locate(sides.source(), typedTable).file());
      try (PinnedTable table = new PinnedTable(sides.source(), file.get())) {
        TableMove move = new TableMove(typedTable, sides, workers, table, options);
        String folder =
            stateDir
                .map(sides.target()::absolute)
                .orElseGet(() -> Locations.join(move.targetLocation(), StateFolder.DEFAULT_NAME));
        StateFolder state =
            new StateFolder(new WorkFolder(sides.reaching(folder, move.targetLocation()), folder));
        Optional<TableState.Verified> remembered =
            state.read(move.stateKey()).flatMap(TableState::verified);
        if (options.dryRun()) {
          return move.dryRun(remembered);
        }
        MoveResult result = move.run(state.workOf(move.stateKey()), remembered);
        state.write(
            move.stateKey(),
            new TableState(
                typedTable,
                result.outcome().label(),
                table.file(),
                move.verified(),
                result.copy().copied(),
                result.copy().bytes(),
                result.reason(),
                Instant.now()));
        return result;
      }
    } catch (IcetugException e) {
      if (e.code() == ErrorCode.USAGE) {
        throw e;
      }
      return MoveResult.stopped(typedTable, Outcome.FAILED, file, e, workers.warnings());
    }
  }
}
