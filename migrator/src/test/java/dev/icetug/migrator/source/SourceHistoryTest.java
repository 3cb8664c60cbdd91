package dev.icetug.migrator.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.location.Locations;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.migrator.source.SourceHistory.Relation;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.rewriter.metadata.RecordedSize;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.rewriter.metadata.TableOutline.LogEntry;
import dev.icetug.rewriter.metadata.TableOutline.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Random lines of commits, with forks, short logs and deleted files. */
class SourceHistoryTest {
  private Random random;
  private long clock;
  private int logLength;
  private boolean hadoopNames;

  private Version commit(Version base) {
    TableOutline before = base.outline();
    clock += 1 + random.nextInt(3);
    List<LogEntry> log = new ArrayList<>(before.metadataLog());
    log.add(new LogEntry(base.file(), before.lastUpdatedMillis()));
    List<Snapshot> snapshots = new ArrayList<>(before.snapshots());
    long sequence = before.lastSequenceNumber();
    long head = before.currentSnapshotId();
    if (random.nextInt(3) > 0) {
      snapshots.add(
          new Snapshot(
              clock,
              head,
              ++sequence,
              clock,
              Optional.of("/t/snap-" + clock),
              List.of(),
              0,
              RecordedSize.UNKNOWN));
      head = clock;
    }
    long number = MetadataFiles.version(Locations.name(base.file())) + 1;
    return new Version(
        name(number),
        new TableOutline(
            2,
            "uuid",
            "/t",
            clock,
            sequence,
            1,
            head,
            snapshots,
            Map.of("main", head),
            log.subList(Math.max(0, log.size() - logLength), log.size()),
            List.of(),
            Map.of()));
  }

  private String name(long number) {
    return "/t/"
        + (hadoopNames ? "v" + number : "%05d-%d".formatted(number, clock))
        + ".metadata.json";
  }

  private List<Version> line(Version first, int commits) {
    List<Version> versions = new ArrayList<>(List.of(first));
    for (int i = 0; i < commits; i++) {
      versions.add(commit(versions.get(i)));
    }
    return versions;
  }

  private static Relation relate(
      List<Version> source, int keptFiles, Version copy, boolean remembered) {
    Map<String, TableOutline> files = new HashMap<>();
    source
        .subList(Math.max(0, source.size() - keptFiles), source.size())
        .forEach(version -> files.put(version.file(), version.outline()));
    SourceFolder folder =
        new SourceFolder(
            "/t",
            file -> Optional.ofNullable(files.get(file)),
            () -> files.keySet().stream().map(Locations::name).toList(),
            version -> false);
    return new SourceHistory(source.get(source.size() - 1), folder, Optional.empty())
        .relate(copy, remembered);
  }

  @Test
  void everyTrueAncestorIsFoundWithStateOrFilesAndNoCommitOfTheTargetEverIs() {
    for (int seed = 0; seed < 2000; seed++) {
      random = new Random(seed * 0x9e3779b97f4a7c15L);
      logLength = 1 + random.nextInt(6);
      hadoopNames = random.nextBoolean();
      Version first =
          new Version(
              name(1),
              new TableOutline(
                  2, "uuid", "/t", ++clock, 0, 1, -1, List.of(), Map.of(), List.of(), List.of(),
                  Map.of()));
      List<Version> source = line(first, random.nextInt(6));
      Version copied = source.get(source.size() - 1);
      Version written = line(copied, 1 + random.nextInt(3)).get(1);
      source.addAll(line(copied, 1 + random.nextInt(8)));
      source.remove(copied);
      int kept = 1 + random.nextInt(logLength + 1);

      assertThat(relate(source, kept, copied, true))
          .as("seed %d", seed)
          .isEqualTo(Relation.EARLIER);
      assertThat(relate(source, source.size(), copied, false))
          .as("seed %d", seed)
          .isEqualTo(Relation.EARLIER);
      assertThat(relate(source, kept, written, false))
          .as("seed %d", seed)
          .isEqualTo(Relation.UNKNOWN);

      // The same fork, where the source made the commit itself and was then restored.
      boolean logShowsIt =
          source.get(source.size() - 1).outline().metadataLog().stream()
              .anyMatch(entry -> entry.file().equals(copied.file()));
      if (logShowsIt
          || written.outline().snapshots().size() > copied.outline().snapshots().size()) {
        assertThat(relate(source, kept, written, true))
            .as("seed %d", seed)
            .isEqualTo(Relation.ABANDONED);
      }
    }
  }
}
