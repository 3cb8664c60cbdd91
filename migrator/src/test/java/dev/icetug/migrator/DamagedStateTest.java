package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.service.RunStatus;
import dev.icetug.migrator.service.StatusOperation;
import dev.icetug.migrator.service.StatusRequest;
import dev.icetug.migrator.state.Coverage;
import dev.icetug.migrator.state.ReplicaDamage;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.migrator.state.ReplicationFile;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage to a replication's state may cost time or bring a refusal, and never lifts a refusal. */
class DamagedStateTest {
  private static final Path SAMPLES = Path.of("src/test/resources/formats");

  @TempDir Path dir;
  private Lake lake;
  private Path state;
  private TestTable table;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
    state = dir.resolve("new/_icetug");
    table = lake.create("t").append(1);
    assertThat(oneRound().succeeded()).isTrue();
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private Replicator.Status oneRound() {
    ReplicateRequest request =
        ReplicateRequest.builder(Lake.all(), lake.request().build())
            .catalogs(lake.catalogs())
            .rounds(1)
            .propagateDrops(true)
            .build();
    return new ReplicateOperation(lake.operations()).prepare(request, event -> {}).run(List.of());
  }

  private RunStatus status() {
    return new StatusOperation(lake.operations())
        .run(StatusRequest.builder(state.toString()).build());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}"})
  void noDamagedFileStopsTheNextRun(String content) throws IOException {
    long id = 1;
    for (String part :
        List.of(
            "^replication.json",
            "^replication-notes.json",
            "^runs/",
            "^tables/",
            "/seal.json",
            "/passes.json",
            "^copied/",
            "^audit/")) {
      List<Path> files = Disk.find(state, part);
      assertThat(files).as(part).isNotEmpty();
      for (Path file : files) {
        Files.writeString(file, content);
      }
      assertThat(status().tables()).as(part).hasSize(1);
      table.append(++id);

      Replicator.Status result = oneRound();

      assertThat(result.succeeded()).as("%s: %s", part, result).isTrue();
      assertThat(lake.targetIds("t")).as(part).contains(id);
      assertThat(status().replicas().orElseThrow().get(0).phase())
          .as(part)
          .isEqualTo(Phase.CURRENT);
    }
  }

  @Test
  void withoutItsFileNoReplicaIsCurrent() throws IOException {
    Files.writeString(state.resolve("replication.json"), "");

    assertThat(status().stale()).isPresent();
    assertThat(status().replicas().orElseThrow())
        .extracting(ReplicaStatus::phase)
        .containsExactly(Phase.UNCONFIRMED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"replication.json", "replication-notes.json", "replication.*json"})
  void theEntryOfAMissingTableIsKeptWhicheverFileIsDamaged(String damaged) throws IOException {
    lake.source.dropTable(Lake.id("t"), false);
    assertThat(oneRound().succeeded()).isFalse();
    for (Path file : Disk.find(state, damaged)) {
      Disk.shorten(file, 20);
    }
    lake.create("other").append(1);

    assertThat(oneRound().succeeded()).isFalse();
    assertThat(oneRound().succeeded()).isFalse();

    assertThat(Lake.names(lake.target)).containsExactly("other", "t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"replication", "replication-notes"})
  void aFileOfALaterReleaseIsRefused(String name) throws IOException {
    String content = "{\"format\":\"icetug-%s\",\"version\":99}".formatted(name);
    Path file = Files.writeString(state.resolve(name + ".json"), content);

    assertThatThrownBy(this::oneRound).hasMessageContaining("version 99");

    assertThat(file).hasContent(content);
  }

  @ParameterizedTest
  @ValueSource(strings = {"replication-2.json", "replication-notes-1.json"})
  void theSamplesAreRead(String sample) throws IOException {
    Path folder = Files.createDirectory(dir.resolve("sample"));
    Files.copy(SAMPLES.resolve(sample), folder.resolve(sample.replaceFirst("-\\d", "")));

    ReplicationFile.Earlier read =
        new ReplicationFile(new StateFolder(new WorkFolder(Storage.local(), folder.toString())))
            .readLast();

    assertThat(read.complete()).isTrue();
    assertThat(read.tables())
        .extracting(ReplicaStatus::phase)
        .containsExactly(Phase.DAMAGED, Phase.MISSING);
    assertThat(read.tables().get(0).damage())
        .contains(
            new ReplicaDamage(
                Instant.parse("2027-01-01T04:00:00Z"),
                List.of("FILE_MISSING"),
                "/lake/db/a/data/1.parquet does not exist",
                false));
    assertThat(read.tables().get(1).coverage())
        .contains(new Coverage(Optional.of(Instant.parse("2026-12-20T00:00:00Z")), 3, true));
  }
}
