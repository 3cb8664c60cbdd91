package dev.icetug.migrator.repair;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.table.PlainCopy;
import dev.icetug.verifier.table.SnapshotFaults;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Searches a folder for what can be repaired in place of an incomplete version, as in a backup that
 * caught a commit halfway. It writes nothing, and never opens the old place.
 */
final class WholeVersions {
  /** Each check reads a whole version, and a flaw that all versions share would fail every one. */
  private static final int MAX_CHECKS = 20;

  /**
   * A version that can be repaired.
   *
   * @param currentOnly whether only its current snapshot is whole
   * @param passedOver the later metadata files, the newest first
   */
  record Found(String file, boolean currentOnly, List<String> passedOver) {}

  private enum Wholeness {
    WHOLE,
    CURRENT_SNAPSHOT,
    NONE
  }

  private final Storage storage;
  private final MoveSettings request;
  private final RunContext context;
  private final Map<Optional<CopyPlace>, SnapshotFaults> faultsByPlace = new HashMap<>();
  private int checks;

  WholeVersions(Storage storage, MoveSettings request, RunContext context) {
    this.storage = storage;
    this.request = request;
    this.context = context;
  }

  /**
   * The newest whole version. Before it comes any newer one of which the current snapshot is whole.
   *
   * @param incomplete a metadata file, which may itself be missing or cut
   */
  List<Found> insteadOf(String incomplete) {
    List<Found> found = new ArrayList<>();
    List<String> passedOver = new ArrayList<>();
    for (String file : lineOf(incomplete)) {
      Wholeness wholeness = checks < MAX_CHECKS ? wholenessOf(file) : Wholeness.NONE;
      if (wholeness == Wholeness.WHOLE) {
        if (!passedOver.isEmpty()) {
          found.add(new Found(file, false, List.copyOf(passedOver)));
        }
        break;
      }
      if (wholeness == Wholeness.CURRENT_SNAPSHOT && found.isEmpty()) {
        found.add(new Found(file, true, List.copyOf(passedOver)));
      }
      passedOver.add(file);
    }
    return found;
  }

  /**
   * The file and the table's earlier ones, the newest first. Where two have one number, the file of
   * the commit that lost is left out if a later version's log tells which that is.
   */
  private List<String> lineOf(String incomplete) {
    String folder = Locations.parent(incomplete);
    String name = Locations.name(incomplete);
    Optional<String> uuid =
        TableIdentity.tryRead(storage, incomplete)
            .or(
                () ->
                    new FolderTables(storage, folder)
                        .newest().stream()
                            .map(FolderTables.Version::identity)
                            .max(Comparator.comparingLong(TableIdentity::lastUpdatedMillis)))
            .map(TableIdentity::uuid);
    TreeMap<Long, List<String>> byNumber = new TreeMap<>(Comparator.reverseOrder());
    for (String other : TableLocator.metadataNames(storage, folder)) {
      if (MetadataFiles.version(other) < MetadataFiles.version(name)) {
        byNumber
            .computeIfAbsent(MetadataFiles.version(other), number -> new ArrayList<>())
            .add(Locations.join(folder, other));
      }
    }
    List<String> line = new ArrayList<>(List.of(incomplete));
    for (List<String> rivals : byNumber.values()) {
      for (String file :
          rivals.size() == 1 ? rivals : loggedBy(line.get(line.size() - 1), rivals)) {
        if (TableIdentity.tryRead(storage, file)
            .map(table -> TableIdentity.isSameTable(table.uuid(), uuid.orElse("")))
            .orElse(true)) {
          line.add(file);
        }
      }
    }
    return line;
  }

  private List<String> loggedBy(String later, List<String> rivals) {
    Set<String> logged = new HashSet<>();
    readTable(storage, later)
        .ifPresent(
            table ->
                table.metadataLog().keySet().forEach(file -> logged.add(Locations.name(file))));
    List<String> winners =
        rivals.stream().filter(file -> logged.contains(Locations.name(file))).toList();
    return winners.isEmpty() ? rivals : winners;
  }

  /** Nothing for a view, and for a file that is missing or damaged. */
  static Optional<TableDocument> readTable(Storage storage, String file) {
    try {
      return Optional.of(TableDocument.read(file, storage.open(file)));
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private Wholeness wholenessOf(String file) {
    if (!FolderVersion.isReadable(storage, file)) {
      return Wholeness.NONE;
    }
    if (ViewFile.isView(storage, file)) {
      return Wholeness.WHOLE;
    }
    TableDocument table = readTable(storage, file).orElse(null);
    if (table == null) {
      return Wholeness.NONE;
    }
    Optional<CopyPlace> place = placeOf(file);
    Set<Long> faulty = faultsOf(table, place).keySet();
    if (faulty.contains(table.currentSnapshotId())) {
      return Wholeness.NONE;
    }
    if (request.equivalence().currentSnapshotOnly() && place.isPresent()) {
      return Wholeness.WHOLE;
    }
    if (!faulty.isEmpty()) {
      // Only a rewrite can leave history out, and a table in its own place gets none.
      return place.isPresent() ? Wholeness.CURRENT_SNAPSHOT : Wholeness.NONE;
    }
    return passesCheck(file, place) ? Wholeness.WHOLE : Wholeness.NONE;
  }

  /** Refuses a version that lacks a file. A dry run has no other look at the data files. */
  void requireFiles(String file) {
    Optional<IcetugException> fault =
        readTable(storage, file)
            .flatMap(table -> faultsOf(table, placeOf(file)).values().stream().findFirst());
    if (fault.isPresent()) {
      throw fault.get();
    }
  }

  /** Nothing for a table that lies in its own place. */
  private Optional<CopyPlace> placeOf(String file) {
    return PlainCopy.findByPlace(storage, file)
        .map(copy -> CopyPlace.of(storage, file, request.mappings()));
  }

  /** Of the snapshots that a repair would keep. */
  private Map<Long, IcetugException> faultsOf(TableDocument table, Optional<CopyPlace> place) {
    boolean currentOnly = request.equivalence().currentSnapshotOnly() && place.isPresent();
    List<TableDocument.Snapshot> kept =
        table.snapshots().values().stream()
            .filter(snapshot -> !currentOnly || snapshot.id() == table.currentSnapshotId())
            .toList();
    return faultsByPlace.computeIfAbsent(place, this::faultsAt).of(table, kept);
  }

  private SnapshotFaults faultsAt(Optional<CopyPlace> place) {
    if (place.isEmpty()) {
      return new SnapshotFaults(storage, context);
    }
    PrefixMap map = new PrefixMap(place.get().mappings(), storage.normalizer());
    return new SnapshotFaults(
        place.get().mountedIn(storage), location -> map.match(location).isPresent(), context);
  }

  /** A rewrite leaves out the statistics files that are missing. */
  private boolean passesCheck(String file, Optional<CopyPlace> place) {
    checks++;
    Storage reading = place.map(copy -> copy.mountedIn(storage)).orElse(storage);
    Checked check =
        new TableCheck(reading, context, request.level(), VerifyOptions.Snapshots.REFS)
            .without(
                (kind, cited) ->
                    kind == FileKind.STATISTICS
                        && place.isPresent()
                        && reading.file(cited).isEmpty())
            .check(place.map(copy -> copy.recordedName(file)).orElse(file));
    return check.outcome() == Verification.Outcome.PASS;
  }
}
