package dev.icetug.upgrader.downgrade;

import dev.icetug.copy.CopyResult;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.RunContext;
import dev.icetug.core.iceberg.StorageFileIO;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.table.GivenUp;
import dev.icetug.migrator.catalog.LibraryMetadata;
import dev.icetug.upgrader.commit.FolderCommits;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A format 2 table whose files are written, all but its metadata file. Closing it removes what it
 * wrote, unless it was published.
 */
public final class Format2Draft implements AutoCloseable {
  private final StoragePair sides;
  private final KeptSnapshots kept;
  private final TableDocument source;
  private final Placement placement;
  private final RunContext context;
  private final StorageFileIO io;
  private final FilesToCopy toCopy = new FilesToCopy();

  public Format2Draft(
      StoragePair sides, KeptSnapshots kept, Placement placement, RunContext context) {
    this.sides = sides;
    this.kept = kept;
    this.source = kept.table();
    this.placement = placement;
    this.context = context;
    this.io = new StorageFileIO(Permissions.writingLike(sides, source.file(), context.warnings()));
  }

  /**
   * Says whether a table could be downgraded. It writes only in the scratch folder, and copies no
   * data file.
   */
  public static Verification trial(
      Storage storage,
      TableDocument table,
      List<String> roots,
      String scratch,
      RunContext context) {
    KeptSnapshots kept = new KeptSnapshots(table, GivenUp.NOTHING);
    new Obstacles(storage, table, context).requireNone(kept);
    PrefixMap inPlace =
        new PrefixMap(
            roots.stream().map(root -> new Mapping(root, root)).toList(), storage.normalizer());
    Placement placement = new Placement(inPlace, table.location(), scratch, scratch);
    StoragePair sides = new StoragePair(storage, storage);
    try (Format2Draft draft = new Format2Draft(sides, kept, placement, context)) {
      TableDocument result =
          TableDocument.read(
              Locations.join(scratch, "trial.metadata.json"), SeekableInput.of(draft.write()));
      return new HeadComparison(sides, placement, context).of(kept, result);
    }
  }

  /**
   * Writes the manifests, lists and position deletes, and returns the content of the metadata file.
   */
  public byte[] write() {
    List<JsonObject> written = new ArrayList<>();
    Format2Snapshots snapshots =
        byLibrary(
            List.of(), () -> new Format2Snapshots(sides.source(), source, io, placement, toCopy));
    Set<Long> done = new HashSet<>();
    for (Head head : kept.heads()) {
      long id = head.snapshot().id();
      if (done.add(id)) {
        written.addAll(
            byLibrary(
                kept.headsAt(id),
                () -> snapshots.write(head.snapshot(), kept.lineageOf(id), context)));
      }
    }
    byte[] metadata = new Format2Metadata(source).bytes(placement, written);
    LibraryMetadata.requireLoadable(
        Locations.join(placement.metadataFolder(), "draft.metadata.json"),
        SeekableInput.of(metadata));
    return metadata;
  }

  /** Runs a step of Iceberg's library. A failure names the heads that it was for. */
  private <T> T byLibrary(List<Head> heads, Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      throw Head.blame(
          heads,
          IcetugException.diagnosed(e)
              .orElseGet(
                  () ->
                      new IcetugException(
                              ErrorCode.UNSUPPORTED_FORMAT,
                              source.file(),
                              "Iceberg's library cannot write %s in format 2: %s."
                                  .formatted(source.file(), IcetugException.reason(e)),
                              "Have an engine compact the table, and try again.")
                          .causedBy(e)));
    }
  }

  /** Call it after {@link #write}. */
  public CopyResult copyDataFiles() {
    return toCopy.copy(sides, context);
  }

  /** From now on a reader of the folder finds this version. */
  public void publish(String file, byte[] metadata) {
    io.keepAllWritten();
    Storage storage = io.storage();
    storage.write(file, metadata, WriteMode.CREATE);
    FolderCommits.updateHint(storage, file);
  }

  @Override
  public void close() {
    toCopy.close();
    io.deleteAllUnkept();
  }
}
