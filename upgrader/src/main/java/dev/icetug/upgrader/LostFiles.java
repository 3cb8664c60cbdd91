package dev.icetug.upgrader;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.storage.ShortFiles;
import dev.icetug.upgrader.downgrade.Head;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.ValueFormatter;
import dev.icetug.verifier.table.SnapshotFaults;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The files that a table cites and cannot give. An upgrade is held against a baseline of every
 * snapshot, so a file that only history needs stops it too.
 *
 * @param faults the first of each snapshot that has one, by its id
 */
record LostFiles(StoredTable table, Map<Long, IcetugException> faults) {
  private static final int SHOWN_SNAPSHOTS = 20;

  static LostFiles of(StoredTable table, RunContext context) {
    TableDocument document = table.document();
    return new LostFiles(
        table,
        SnapshotFaults.opening(table.storage(), context)
            .of(document, document.snapshots().values()));
  }

  /** The snapshots that the other checks must leave out. Main's is theirs to report on. */
  Set<Long> otherThanMain() {
    Set<Long> snapshots = new HashSet<>(faults.keySet());
    snapshots.remove(table.document().currentSnapshotId());
    return snapshots;
  }

  List<Concern> concerns() {
    IcetugException ofMain = faults.get(table.document().currentSnapshotId());
    if (ofMain != null) {
      // The older snapshots mostly lack the same file, and expiring them would not help.
      return List.of(Concern.ofUnreadable(ofMain.location(), ofMain));
    }
    List<Concern> concerns = new ArrayList<>();
    Map<Long, IcetugException> ofHistory = new LinkedHashMap<>(faults);
    for (Head head : Head.allOf(table.document())) {
      IcetugException fault = faults.get(head.snapshot().id());
      if (fault != null) {
        ofHistory.remove(head.snapshot().id());
        Concern plain = Concern.ofUnreadable(fault.location(), fault);
        concerns.add(
            new Concern(
                plain.code(),
                plain.location(),
                "%s. Main does not need it, but %s does. To go on without it, %s, and expire snapshot %d"
                    .formatted(
                        plain.message(), head.describe(), head.howToDrop(), head.snapshot().id())));
      }
    }
    if (!ofHistory.isEmpty()) {
      concerns.add(ofHistory(ofHistory));
    }
    table
        .document()
        .statistics()
        .values()
        .forEach(entry -> ofStatistics(entry).ifPresent(concerns::add));
    return concerns;
  }

  private Concern ofHistory(Map<Long, IcetugException> broken) {
    IcetugException first = broken.values().iterator().next();
    long newest =
        table.document().snapshots().values().stream()
            .filter(snapshot -> broken.containsKey(snapshot.id()))
            .mapToLong(snapshot -> snapshot.fields().findNumber("timestamp-ms").orElse(0L))
            .max()
            .orElseThrow();
    String ids =
        broken.keySet().stream()
            .limit(SHOWN_SNAPSHOTS)
            .map(String::valueOf)
            .collect(Collectors.joining(", "));
    String more =
        broken.size() > SHOWN_SNAPSHOTS
            ? " and %s more".formatted(Quantities.number(broken.size() - SHOWN_SNAPSHOTS))
            : "";
    return new Concern(
        Concern.codeOf(first, Concern.Code.HISTORY_UNREADABLE),
        first.location(),
        "%s. Expire %s that no branch or tag points to and that cannot be read: %s%s. The newest was committed at %s"
            .formatted(
                ValueFormatter.reason(first),
                Quantities.count(broken.size(), "snapshot"),
                ids,
                more,
                Instant.ofEpochMilli(newest)));
  }

  /** The comparison passes over a statistics file that is missing, but over no other fault. */
  private Optional<Concern> ofStatistics(JsonObject entry) {
    String file = entry.text("statistics-path");
    try {
      Optional<FileInfo> found = table.storage().file(file);
      if (found.isPresent()) {
        long recorded = entry.findNumber("file-size-in-bytes").orElse(0L);
        ShortFiles.requireWhole(table.storage(), file, found.get().length(), recorded);
        SnapshotFaults.requireOpens(table.storage(), file);
      }
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      return Optional.of(
          new Concern(
              Concern.codeOf(e, Concern.Code.FILE_UNREADABLE),
              file,
              "%s. It holds only statistics, so you may delete it, or expire snapshot %d"
                  .formatted(ValueFormatter.reason(e), entry.number("snapshot-id"))));
    }
  }
}
