package dev.icetug.migrator.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.source.ModelTable.Commit;
import dev.icetug.migrator.source.ModelTable.Kind;
import dev.icetug.migrator.source.SourceHistory.Relation;
import dev.icetug.rewriter.metadata.TableOutline.Snapshot;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Seeded histories in which the model knows which version descends from which. */
class AncestryModelTest {
  private static final int SEEDS = 3000;

  private static Random random(int seed) {
    return new Random(seed * 0x9e3779b97f4a7c15L);
  }

  /** The commits after {@code from}, up to {@code to}. */
  private static List<Commit> between(Commit from, Commit to) {
    return to.line().stream().filter(commit -> commit.number() > from.number()).toList();
  }

  /** Whether the logs that can still be read go back to that number. */
  private static boolean logReaches(ModelTable table, long number) {
    Commit at = table.current();
    while (at.number() > number && table.has(at) && !at.outline().metadataLog().isEmpty()) {
      at = at.line().get(at.outline().metadataLog().size());
    }
    return at.number() <= number;
  }

  /** The two healthy histories that leave the very files that a restore would. */
  private static boolean looksLikeARestore(ModelTable table, Commit copy) {
    List<Commit> since = between(copy, table.current());
    boolean cleanupPaused =
        copy.cleansUp()
            && table.has(copy)
            && table.current().line().stream().anyMatch(one -> !one.cleansUp());
    boolean rolledBackInFormat1 =
        copy.outline().formatVersion() == 1
            && since.stream().anyMatch(commit -> commit.kind() == Kind.ROLLBACK)
            && since.stream().anyMatch(commit -> commit.kind() == Kind.EXPIRE);
    return !logReaches(table, copy.number()) && (cleanupPaused || rolledBackInFormat1);
  }

  @Test
  void everyAncestorIsEarlier() {
    int beyondTheLog = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = random(seed);
      ModelTable table = new ModelTable(random);
      table.commit(1 + random.nextInt(20));
      for (Commit copy : table.current().parent().orElseThrow().line()) {
        if (!looksLikeARestore(table, copy)) {
          assertThat(table.history().relate(copy.version(), true))
              .as("seed %d, version %d", seed, copy.number())
              .isEqualTo(Relation.EARLIER);
          beyondTheLog += logReaches(table, copy.number()) ? 0 : 1;
        }
      }
    }
    assertThat(beyondTheLog).isGreaterThan(SEEDS);
  }

  @Test
  void noCommitOfTheTargetIsTakenForTheSources() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = random(seed);
      ModelTable table = new ModelTable(random);
      table.commit(random.nextInt(8));
      Commit written = table.current();
      table.commit(random.nextInt(12));
      for (int count = 0; count < 6; count++) {
        written = table.onTopOf(written);
        assertThat(table.history().relate(written.version(), false))
            .as("seed %d", seed)
            .isEqualTo(Relation.UNKNOWN);
      }
    }
  }

  /** Whether a snapshot that the restore abandoned has a number that is now free or another's. */
  private static boolean showsInSequenceNumbers(Commit copy, Commit backup, Commit source) {
    long shared = backup.outline().lastSequenceNumber();
    List<Long> abandoned =
        copy.outline().snapshots().stream()
            .map(Snapshot::sequenceNumber)
            .filter(number -> number > shared)
            .toList();
    return source.outline().lastSequenceNumber() < copy.outline().lastSequenceNumber()
        || source.outline().snapshots().stream()
            .map(Snapshot::sequenceNumber)
            .anyMatch(abandoned::contains);
  }

  /** Cleanup has been on throughout, and has passed the copy's file by. */
  private static boolean showsInTheFolder(ModelTable table, Commit copy, Commit backup) {
    return table.has(copy)
        && copy.number() - backup.number() <= copy.outline().metadataLog().size()
        && copy.line().stream().allMatch(Commit::cleansUp)
        && table.current().line().stream().allMatch(Commit::cleansUp);
  }

  @Test
  void everyRestoreThatLeavesATraceIsCaught() {
    int beyondTheLog = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = random(seed);
      ModelTable table = new ModelTable(random);
      table.commit(random.nextInt(6));
      Commit backup = table.current();
      table.commit(1 + random.nextInt(4));
      Commit copy = table.current();
      table.restore(backup);
      for (int count = 0; count < 12; count++) {
        boolean inLog = logReaches(table, copy.number());
        if (inLog
            || showsInSequenceNumbers(copy, backup, table.current())
            || showsInTheFolder(table, copy, backup)) {
          assertThat(table.history().relate(copy.version(), true))
              .as("seed %d, after %d commits", seed, count)
              .isEqualTo(Relation.ABANDONED);
          beyondTheLog += inLog ? 0 : 1;
        }
        table.commit(1);
      }
    }
    assertThat(beyondTheLog).isGreaterThan(SEEDS);
  }

  @Test
  void versionsAreOrderedAsTheyWereCommitted() {
    try (StoragePair sides = StoragePair.local()) {
      VersionOrder order = new VersionOrder(sides.source());
      for (int seed = 0; seed < SEEDS / 10; seed++) {
        ModelTable table = new ModelTable(random(seed));
        table.commit(12);
        Commit one = table.any(table.current().line());
        for (Commit other : table.current().line()) {
          assertThat(order.isLater(one.version().place(), other.version().place()))
              .as("seed %d, versions %d and %d", seed, one.number(), other.number())
              .isEqualTo(one.number() > other.number());
        }
      }
    }
  }
}
