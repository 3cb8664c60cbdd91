package dev.icetug.migrator.move;

import dev.icetug.core.RunContext;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.rewriter.PinnedTable;
import dev.icetug.rewriter.Relocation;
import dev.icetug.rewriter.Rewriter;
import java.util.Optional;

/** Makes a published metadata file anew from the source's file of that version. */
record OriginalVersion(MoveSettings request, ResolvedTable table, StoragePair sides) {
  /** Nothing if the source's file is gone, or holds another table or version by now. */
  Optional<byte[]> rewrite(String original, KnownVersion version, RunContext context) {
    TableIdentity found = TableIdentity.tryRead(sides.source(), original).orElse(null);
    if (found == null
        || !TableIdentity.isSameTable(found.uuid(), table.uuid())
        || found.lastUpdatedMillis() != version.lastUpdatedMillis()) {
      return Optional.empty();
    }
    try (PinnedTable pinned = new PinnedTable(sides.source(), original)) {
      Relocation relocation = new Relocation(pinned, table.map(), sides, table.sideBySide());
      return Optional.of(
          Rewriter.metadataAlone(
              sides,
              context,
              pinned,
              relocation,
              MoveStaging.rewriteOptions(request).dryRun(true).build()));
    }
  }
}
