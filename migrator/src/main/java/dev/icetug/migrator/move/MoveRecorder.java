package dev.icetug.migrator.move;

import dev.icetug.copy.CopyRecorder;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.state.CopiedFiles;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.verifier.spill.TextSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Tells pruning which files a move adds, which are the only ones that it may delete, and which
 * files the move takes up.
 */
final class MoveRecorder implements CopyRecorder {
  private final OpenTable table;
  private final TableRecord record;
  private @Nullable TextSet copiedAhead;
  private volatile boolean lookedForFormer;

  MoveRecorder(OpenTable table, TableRecord record) {
    this.table = table;
    this.record = record;
  }

  @Override
  public void beforeCopying(List<PlannedFile> files) {
    if (!lookedForFormer) {
      lookedForFormer = true;
      linkFormerRecords();
    }
    long version = versionMillis();
    record
        .copiedFiles()
        .add(
            files.stream()
                .map(
                    file ->
                        new CopiedFiles.Entry(
                            file.target(), sourcesOf(file), version, Optional.empty()))
                .toList());
  }

  /**
   * A writer's clock may be slow, and pruning must still take these files for a later version's.
   */
  private long versionMillis() {
    long written = table.pinned().outline().lastUpdatedMillis();
    List<Long> known = record.versions().stream().map(KnownVersion::lastUpdatedMillis).toList();
    return known.isEmpty() || known.contains(written)
        ? written
        : Math.max(written, Collections.max(known) + 1);
  }

  /** A table whose location has changed gets a new record, and its files are in the old one. */
  private void linkFormerRecords() {
    String folder = Locations.parent(table.targetMetadata());
    Map<String, String> newestByFolder = new HashMap<>();
    for (TableOutline.LogEntry logged : table.pinned().outline().metadataLog()) {
      table
          .table()
          .map()
          .map(logged.file())
          .ifPresent(copy -> newestByFolder.put(Locations.parent(copy), copy));
    }
    newestByFolder.remove(folder);
    Set<String> earlier = new HashSet<>(newestByFolder.values());
    table
        .targetEntry()
        .map(CatalogEntry::pointer)
        .filter(file -> record.versions().isEmpty() || !Locations.parent(file).equals(folder))
        .filter(table::isAtTarget)
        .ifPresent(earlier::add);
    for (String file : earlier) {
      try {
        TableIdentity.tryRead(table.sides().target(), file)
            .ifPresent(copy -> record.linkFormer(copy.location()));
      } catch (IcetugException e) {
        // The credentials of this run need not reach the old location, whose files then stay.
        LoggerFactory.getLogger(MoveRecorder.class).debug("Cannot follow {}", file, e);
      }
    }
  }

  private List<String> sourcesOf(PlannedFile file) {
    return file.kind().isRewritten()
        ? table.relocation().sourcesOfRewritten(file.target())
        : List.of(file.source());
  }

  @Override
  public boolean beforeRelyingOn(List<PlannedFile> files) {
    if (files.isEmpty()) {
      return false;
    }
    TextSet own = copiedAhead();
    List<String> takenUp =
        files.stream().map(PlannedFile::target).filter(file -> !own.contains(file)).toList();
    return !takenUp.isEmpty()
        && record.sharedFiles().takeUp(table.table().key(), takenUp, table.sides().target());
  }

  /**
   * The files that a cluster job or an interrupted run has copied for a version that is not yet
   * published. Pruning leaves those alone without a note.
   */
  private synchronized TextSet copiedAhead() {
    if (copiedAhead == null) {
      long published =
          record.versions().stream().mapToLong(KnownVersion::lastUpdatedMillis).max().orElse(0);
      TextSet files = new TextSet();
      CopiedFiles copied = record.copiedFiles();
      for (String part : copied.parts()) {
        for (CopiedFiles.Entry entry : copied.read(part, new Warnings()).orElse(List.of())) {
          if (entry.versionMillis() > published && entry.unreachableSince().isEmpty()) {
            files.add(entry.target());
          }
        }
      }
      copiedAhead = files;
    }
    return copiedAhead;
  }
}
