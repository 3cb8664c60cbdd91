package dev.icetug.migrator.source;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.source.SourceHistory.Relation;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.rewriter.metadata.OutlineReader;
import java.util.List;
import java.util.function.Supplier;

/**
 * Fails a move whose source was created again or restored after a version was pinned. That version
 * is then no part of the source's history, however well it was copied.
 */
public final class PinnedVersionCheck {
  private final SourceTables tables;
  private final TableRef ref;
  private final Version pinned;
  private final Supplier<List<KnownVersion>> published;
  private String accepted;

  /** {@code published} are the versions that an earlier move put at the source. */
  public PinnedVersionCheck(
      SourceTables tables, TableRef ref, Version pinned, Supplier<List<KnownVersion>> published) {
    this.tables = tables;
    this.ref = ref;
    this.pinned = pinned;
    this.published = published;
    this.accepted = pinned.file();
  }

  /** {@code current} must be the pinned version or descend from it. */
  public void require(TablePointer current) {
    // A name such as v3.metadata.json is used again, so only another kind spares the reading.
    if (current.file().equals(accepted)
        && MetadataFiles.numbering(Locations.name(accepted)) == MetadataFiles.Numbering.CATALOG) {
      return;
    }
    if (!tables.withCurrent(ref, current, this::descendsFromPinned)) {
      throw new IcetugException(
          ErrorCode.POINTER_MOVED,
          ref.name(),
          "%s was replaced or restored at the source during this run: it no longer descends from %s."
              .formatted(ref.name(), pinned.file()),
          "Run the command again.");
    }
    accepted = current.file();
  }

  private boolean descendsFromPinned(TablePointer current) {
    String file = current.file();
    try (Storage storage = tables.storage().withSettings(current.settings())) {
      if (file.equals(pinned.file())) {
        TableIdentity now = TableIdentity.read(storage, file);
        return now.lastUpdatedMillis() == pinned.written()
            && TableIdentity.isSameTable(now.uuid(), pinned.outline().uuid());
      }
      Version now = new Version(file, OutlineReader.read(file, storage.open(file)));
      Relation relation = SourceHistory.of(now, storage, published).relate(pinned, true);
      return relation == Relation.SAME || relation == Relation.EARLIER;
    }
  }
}
