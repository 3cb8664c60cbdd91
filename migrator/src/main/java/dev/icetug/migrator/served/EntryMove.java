package dev.icetug.migrator.served;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableVersion;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.commit.Serving;
import dev.icetug.rewriter.metadata.OutlineReader;
import dev.icetug.rewriter.metadata.TableOutline;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Keeps the {@link ServedMark} while a table's entry is created or moved to a metadata file. The
 * mark announces the move first, so that a run after a kill knows which commits were icetug's.
 */
public final class EntryMove {
  private final Storage storage;
  private final TableCatalog catalog;
  private final Optional<Serving> serving;
  private final TableIdentifier name;
  private final String file;
  private final Warnings warnings;
  private final ServedFiles served;
  private final List<String> serverFiles = new ArrayList<>();

  public EntryMove(
      Storage storage, TableCatalog catalog, TableIdentifier name, String file, Warnings warnings) {
    this.storage = storage;
    this.catalog = catalog;
    this.serving = new CatalogTables(catalog).serving();
    this.name = name;
    this.file = file;
    this.warnings = warnings;
    this.served = new ServedFiles(storage);
  }

  /** The files that the server is known to have written for icetug, oldest first. */
  public List<String> serverFiles() {
    return List.copyOf(serverFiles);
  }

  /**
   * Runs {@code change}, which returns false if somebody else has committed to the entry.
   *
   * @param entry empty for a free name
   */
  public boolean run(Optional<CatalogEntry> entry, BooleanSupplier change) {
    Optional<String> from = entry.map(CatalogEntry::pointer);
    if (!needsMark(from)) {
      return change.getAsBoolean();
    }
    TableOutline outline = outline(file);
    String folder = folderOfMark(outline);
    Optional<ServedMark> old = ServedMark.read(storage, folder, outline.uuid());
    Optional<ServedMark.Served> held =
        from.filter(pointer -> isIn(folder, pointer))
            .flatMap(this::learn)
            .or(() -> old.flatMap(ServedMark::served));
    List<String> passed = highest(old, from.filter(pointer -> isIn(folder, pointer)).stream());
    ServedMark.Move move = new ServedMark.Move(from, file);
    ServedMark announced = new ServedMark(held, Optional.of(move), passed, withHistory());
    try {
      write(announced, folder, outline.uuid());
    } catch (IcetugException e) {
      // Without any mark the meaning of the files decides, but a stale one would mislead.
      if (old.isPresent()) {
        throw e;
      }
      warnings.add(Warnings.Code.JOURNAL_NOT_SAVED, file, String.valueOf(e.getMessage()));
      return change.getAsBoolean();
    }
    if (serving.isPresent() && withHistory()) {
      from.filter(pointer -> isIn(folder, pointer))
          .ifPresent(pointer -> keepStart(pointer, outline));
    }
    if (!commit(change, move)) {
      return false;
    }
    catalog.find(name).ifPresent(now -> record(now.pointer(), Optional.of(announced), from));
    return true;
  }

  /** A failure as a diverged target names the file of a commit that came just before icetug's. */
  private boolean commit(BooleanSupplier change, ServedMark.Move move) {
    try {
      return change.getAsBoolean();
    } catch (IcetugException e) {
      if (e.code() == ErrorCode.DIVERGED_TARGET) {
        catalog
            .find(name)
            .ifPresent(
                now ->
                    new UndoneCommit(storage, now.pointer(), warnings)
                        .requireKept(e.location(), move));
      }
      throw e;
    }
  }

  /** Only a move that brings several snapshots is long enough to lose its first file. */
  private void keepStart(String pointer, TableOutline wanted) {
    Set<Long> brought = new HashSet<>();
    wanted.snapshots().forEach(snapshot -> brought.add(snapshot.id()));
    try {
      outline(pointer).snapshots().forEach(snapshot -> brought.remove(snapshot.id()));
      if (brought.size() > 1) {
        Permissions.writingLike(storage, file, warnings)
            .write(
                ServedFiles.keptStart(folderOfMark(wanted), wanted.uuid()),
                storage.read(pointer),
                WriteMode.REPLACE);
      }
    } catch (IcetugException e) {
      warnings.add(Warnings.Code.JOURNAL_NOT_SAVED, file, String.valueOf(e.getMessage()));
    }
  }

  /** For an entry that is already where it should be. A kill may have kept that from the mark. */
  public void confirm(CatalogEntry entry) {
    if (serving.isEmpty()) {
      return;
    }
    Optional<ServedMark> mark = served.markOf(entry.pointer());
    if (mark.isEmpty() && served.isSameFile(entry.pointer(), file)) {
      return;
    }
    boolean recorded =
        mark.filter(found -> found.move().isEmpty())
            .flatMap(ServedMark::served)
            .filter(held -> served.isSameFile(held.file(), entry.pointer()))
            .isPresent();
    if (!recorded) {
      record(entry.pointer(), mark, mark.flatMap(ServedMark::move).flatMap(ServedMark.Move::from));
    }
  }

  /**
   * A catalog that holds only a pointer needs a mark if its entry goes on to a lower number, as on
   * the way back from a server.
   */
  private boolean needsMark(Optional<String> from) {
    // A mark tells the readers of a folder which file is newest, and they must list it.
    if (!storage.features(file).lists()) {
      return false;
    }
    if (serving.isPresent()) {
      return true;
    }
    String folder = Locations.parent(file);
    if (catalog.isFolderBased() || from.isEmpty() || !isIn(folder, from.get())) {
      return false;
    }
    String earlier = Locations.name(from.get());
    String next = Locations.name(file);
    boolean beneath =
        MetadataFiles.numbering(next) == MetadataFiles.Numbering.CATALOG
            && MetadataFiles.numbering(earlier) == MetadataFiles.Numbering.CATALOG
            && MetadataFiles.version(next) <= MetadataFiles.version(earlier)
            && isLater(file, from.get());
    return (beneath && !isDiscarded(from.get())) || served.markOf(file).isPresent();
  }

  private boolean isLater(String one, String other) {
    TableVersion next = TableVersion.tryRead(storage, one).orElse(null);
    // The numbers are what is in doubt here, so the times decide where the content does not.
    return next != null
        && TableVersion.tryRead(storage, other)
            .filter(
                held ->
                    VersionOrder.isLaterByContent(next, held)
                        .orElse(next.writtenMillis() > held.writtenMillis()))
            .isPresent();
  }

  private boolean isDiscarded(String pointer) {
    String marker = MetadataFiles.discardMarker(Locations.name(pointer));
    return storage.file(Locations.join(Locations.parent(pointer), marker)).isPresent();
  }

  /**
   * What to keep of a pointer that an interrupted move left, before its announcement is replaced.
   */
  private Optional<ServedMark.Served> learn(String pointer) {
    Optional<ServedMark.Move> interrupted = served.markOf(pointer).flatMap(ServedMark::move);
    if (interrupted.isEmpty()) {
      return Optional.empty();
    }
    Optional<ServedFiles.Origin> origin = served.originOf(pointer);
    if (origin.isPresent()) {
      collect(pointer, interrupted.get().from());
    }
    return origin.map(found -> describe(pointer, found.registered(), found.whole()));
  }

  /** A writer may have committed since, so the pointer counts only if it means the file. */
  private void record(String pointer, Optional<ServedMark> old, Optional<String> from) {
    try {
      String own = ownFile(pointer).orElse(null);
      if (own == null) {
        return;
      }
      String uuid = TableIdentity.read(storage, file).uuid();
      String folder =
          served.isSameFile(own, file) ? folderOfMark(outline(file)) : Locations.parent(own);
      write(
          new ServedMark(
              Optional.of(describe(own, file, true)),
              Optional.empty(),
              highest(old, Stream.of(own, file)),
              withHistory()),
          folder,
          uuid);
      collect(own, from);
      String kept = ServedFiles.keptStart(folder, uuid);
      if (storage.file(kept).isPresent()) {
        storage.delete(kept);
      }
    } catch (IcetugException e) {
      // The announcement stays, and tells the next run as much.
      warnings.add(Warnings.Code.JOURNAL_NOT_SAVED, file, String.valueOf(e.getMessage()));
    }
  }

  /** A server writes where the table says, which need not be beside the registered file. */
  private String folderOfMark(TableOutline outline) {
    return serving.isPresent() ? outline.metadataFolder() : Locations.parent(file);
  }

  /** The pointer, or the last file before it, that is the registered file or stands for it. */
  private Optional<String> ownFile(String pointer) {
    if (served.isSameFile(pointer, file) || standsForFile(pointer)) {
      return Optional.of(pointer);
    }
    List<TableOutline.LogEntry> log = outline(pointer).metadataLog();
    for (int index = log.size() - 1; index >= 0; index--) {
      if (standsForFile(log.get(index).file())) {
        return Optional.of(log.get(index).file());
      }
    }
    return Optional.empty();
  }

  private boolean standsForFile(String other) {
    return served.isSameFile(served.standsFor(other, () -> List.of(file)), file);
  }

  /** Notes the files of the chain of commits that led from {@code from} to {@code last}. */
  private void collect(String last, Optional<String> from) {
    if (served.isSameFile(last, file)) {
      return;
    }
    List<String> log =
        outline(last).metadataLog().stream().map(TableOutline.LogEntry::file).toList();
    // If the log does not reach the start, it may hold files of which nothing is known.
    int start = from.map(log::indexOf).orElse(-1);
    if (start >= 0) {
      serverFiles.addAll(log.subList(start + 1, log.size()));
    }
    serverFiles.add(last);
  }

  private ServedMark.Served describe(String pointer, String registered, boolean whole) {
    return new ServedMark.Served(
        pointer,
        served.crc32c(pointer),
        TableIdentity.read(storage, pointer).lastUpdatedMillis(),
        registered,
        whole);
  }

  private static List<String> highest(Optional<ServedMark> old, Stream<String> files) {
    Map<MetadataFiles.Numbering, String> highest = new EnumMap<>(MetadataFiles.Numbering.class);
    Stream.concat(old.stream().flatMap(mark -> mark.passed().stream()), files.map(Locations::name))
        .forEach(
            next ->
                highest.merge(
                    MetadataFiles.numbering(next),
                    next,
                    (one, other) ->
                        MetadataFiles.version(one) >= MetadataFiles.version(other) ? one : other));
    return List.copyOf(highest.values());
  }

  private boolean withHistory() {
    return serving.orElse(Serving.WHOLE) == Serving.WHOLE;
  }

  private boolean isIn(String folder, String pointer) {
    return served.isSameFile(folder, Locations.parent(pointer));
  }

  private TableOutline outline(String location) {
    return OutlineReader.read(location, storage.open(location));
  }

  private void write(ServedMark mark, String folder, String uuid) {
    mark.write(Permissions.writingLike(storage, file, warnings), folder, uuid);
    storage.flush(folder);
  }
}
