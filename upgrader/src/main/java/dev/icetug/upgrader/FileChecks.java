package dev.icetug.upgrader;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.model.EntryCursor;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.table.LiveTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Holds the live files of each ref against what the manifests record. Row ids are assigned from the
 * recorded counts alone, so a count that is too low gives two rows one id.
 */
final class FileChecks {
  private static final int SHOWN = 5;

  private final StoredTable table;
  private final LiveTable files;
  private final RunContext context;
  private final BoundedGroups<Concern.Code, Concern> found =
      new BoundedGroups<>(SHOWN, Comparator.comparing(Concern::message));

  private FileChecks(StoredTable table, RunContext context) {
    this.table = table;
    this.files = LiveTable.anywhere(table.storage(), table.document(), context.parallel());
    this.context = context;
  }

  /** Reads the footer of each data file, and each delete file, of the given manifests. */
  static List<Concern> of(
      StoredTable table, Collection<ManifestRef> manifests, RunContext context) {
    FileChecks checks = new FileChecks(table, context);
    context.step("Checking counts and deletes", manifests, checks::check);
    List<Concern> concerns = new ArrayList<>();
    for (BoundedGroups.Group<Concern.Code, Concern> group : checks.found.groups()) {
      concerns.addAll(group.samples());
      if (group.count() > SHOWN) {
        concerns.add(
            new Concern(
                group.key(),
                table.document().file(),
                "There are %s more of this kind"
                    .formatted(Quantities.number(group.count() - SHOWN))));
      }
    }
    return concerns;
  }

  private void check(ManifestRef manifest) {
    LongAdder liveFiles = new LongAdder();
    LongAdder liveRows = new LongAdder();
    try (EntryCursor cursor = table.entries(manifest)) {
      Stream<FileEntry> live =
          Stream.generate(cursor::next).takeWhile(Objects::nonNull).filter(FileEntry::isLive);
      context
          .parallel()
          .forEachOnce(
              live.iterator(),
              entry -> {
                liveFiles.increment();
                liveRows.add(entry.records());
                checkFile(entry);
              });
    }
    if (manifest.counts().stream().anyMatch(Objects::isNull)) {
      return;
    }
    compare(manifest.path(), "listed with", "live file", manifest.liveFiles(), liveFiles.sum());
    if (!manifest.deletes()) {
      compare(manifest.path(), "listed with", "live row", manifest.liveRows(), liveRows.sum());
    }
  }

  private void checkFile(FileEntry entry) {
    try {
      if (entry.kind() == FileKind.DATA) {
        compare(entry.path(), "recorded with", "row", entry.records(), files.recordCount(entry));
      } else if (lacksFieldIds(entry)) {
        add(
            Concern.Code.DELETE_FIELD_IDS,
            entry.path(),
            "%s lacks the field ids by which readers find its columns, so engines disagree on what it deletes"
                .formatted(entry.path()));
      }
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      Concern unreadable = Concern.ofUnreadable(entry.path(), e);
      found.add(unreadable.code(), unreadable);
    }
  }

  private boolean lacksFieldIds(FileEntry delete) {
    return switch (delete.kind()) {
      case POSITION_DELETES -> files.deletes(delete).lacksFieldIds();
      case EQUALITY_DELETES -> !files.rowReader().hasKeyColumns(delete);
      default -> false;
    };
  }

  private void compare(String file, String verb, String unit, long recorded, long actual) {
    if (recorded != actual) {
      add(
          recorded < actual ? Concern.Code.COUNT_TOO_LOW : Concern.Code.COUNT_TOO_HIGH,
          file,
          "%s is %s %s, and has %s"
              .formatted(file, verb, Quantities.count(recorded, unit), Quantities.number(actual)));
    }
  }

  private void add(Concern.Code code, String file, String message) {
    found.add(code, new Concern(code, file, message));
  }
}
