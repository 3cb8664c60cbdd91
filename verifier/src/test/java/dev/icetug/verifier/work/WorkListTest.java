package dev.icetug.verifier.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.rows.ScanTask;
import dev.icetug.verifier.rows.ScanTask.EqualityGroup;
import dev.icetug.verifier.spill.KeyTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class WorkListTest {
  private static final int SNAPSHOTS = 30;
  private static final int FILES = 5;
  private static final int KEYS = 1000;

  private static FileEntry entry(FileKind kind, String path) {
    return new FileEntry(
        1,
        kind,
        path,
        "PARQUET",
        0,
        List.of(),
        KEYS,
        10,
        1L,
        1L,
        1L,
        null,
        List.of(1),
        List.of(),
        null,
        -1,
        -1,
        null,
        null,
        false);
  }

  /** For each decoding in turn, the groups of equality deletes that it needs. */
  private static List<Set<String>> decodings(long keyBudget) {
    List<Set<String>> needs = new ArrayList<>();
    try (WorkList work = new WorkList(keyBudget);
        SharedDeletes shared = new SharedDeletes()) {
      for (int snapshot = 0; snapshot < SNAPSHOTS; snapshot++) {
        work.startSnapshot();
        EqualityGroup group =
            EqualityGroup.of(
                "g" + snapshot, List.of(entry(FileKind.EQUALITY_DELETES, "keys" + snapshot)));
        for (int file = 0; file < FILES; file++) {
          ScanTask task =
              new ScanTask(
                  snapshot, 0, entry(FileKind.DATA, "f" + file), file, List.of(), List.of(group));
          work.addRead(
              "f" + file,
              new FileWork.Read(
                  Side.TARGET, snapshot + " " + file, task, /* hasTargetsBytes= */ true));
        }
      }
      work.sharedDeletes().forEach(shared::add);
      for (List<byte[]> records : work.files()) {
        needs.add(
            FileWork.unpack(records, shared).reads().stream()
                .map(read -> read.task().equalityDeletes().get(0).id())
                .collect(Collectors.toSet()));
      }
    }
    return needs;
  }

  @Test
  void snapshotsWhoseKeysFitTogetherShareOneDecodingOfEachFile() {
    assertThat(decodings(Long.MAX_VALUE))
        .hasSize(FILES)
        .allMatch(groups -> groups.size() == SNAPSHOTS);
  }

  @Test
  void keysThatDoNotFitTogetherAreEachNeededForOneStretchOfFiles() {
    List<Set<String>> needs = decodings(9L * KeyTable.weightFor(KEYS));

    assertThat(needs).hasSize(3 * FILES).allMatch(groups -> groups.size() == 10);
    for (int i = 0; i < needs.size(); i++) {
      assertThat(needs.get(i)).isEqualTo(needs.get(i - i % FILES));
    }
  }
}
