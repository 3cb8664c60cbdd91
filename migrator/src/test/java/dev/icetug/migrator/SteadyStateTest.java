package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.service.StatusOperation;
import dev.icetug.migrator.service.StatusRequest;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The state of a replica keeps its size while its table does. */
class SteadyStateTest {
  private static final int EARLY = 8;
  private static final int LATE = 16;

  @TempDir Path dir;
  private Lake lake;

  private record Size(long files, long bytes) {}

  @BeforeEach
  void open() {
    lake = new Lake(dir);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private void replicate(CatalogPair catalogs) {
    Replicator.Status status = oneRound(catalogs);
    assertThat(status.succeeded()).as(status.toString()).isTrue();
  }

  private List<AuditEvent> events(AuditEvent.Kind kind) {
    OperationContext operation = lake.operations();
    return new StatusOperation(operation)
        .run(StatusRequest.builder(dir + "/new").build()).events(operation.context()).stream()
            .filter(event -> event.kind() == kind)
            .toList();
  }

  private Replicator.Status oneRound(CatalogPair catalogs) {
    ReplicateRequest request =
        ReplicateRequest.builder(Lake.all(), lake.request().build())
            .catalogs(catalogs)
            .rounds(Optional.of(1L))
            .pruneAfter(Optional.of(Duration.ZERO))
            .build();
    return new ReplicateOperation(lake.operations()).prepare(request, event -> {}).run(List.of());
  }

  /** Each start of a replication is on record, which one long run would not add to. */
  private Size stateSize() throws IOException {
    List<Path> files =
        Disk.find(dir.resolve("new/_icetug"), "").stream()
            .filter(file -> !file.toString().contains("/audit/runs/"))
            .toList();
    long bytes = 0;
    for (Path file : files) {
      bytes += Files.size(file);
    }

    return new Size(files.size(), bytes);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMaintainedTableLeavesAStateOfOneSize(boolean withCatalog) throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1).addStatistics();
    CatalogPair catalogs = withCatalog ? lake.catalogs() : lake.sourceCatalogOnly();
    Size early = null;

    for (int round = 1; round <= LATE; round++) {
      if (round % 2 == 0) {
        table.compact().expire();
      } else {
        table.set("round", "" + round);
      }
      replicate(catalogs);
      if (round == EARLY) {
        early = stateSize();
      }
    }

    Size late = stateSize();
    assertThat(late.files()).isLessThanOrEqualTo(early.files() + 1);
    assertThat(late.bytes()).isLessThan(early.bytes() * 11 / 10);
    assertThat(Disk.find(dir.resolve("new/db"), "/data/"))
        .hasSameSizeAs(Disk.find(dir.resolve("old/db"), "/data/"));

    assertThat(
            events(AuditEvent.Kind.PRUNED).stream()
                .mapToLong(event -> event.facts().number("files"))
                .sum())
        .isGreaterThan(2L * LATE);
  }

  @Test
  void catchUpsThatCiteOldFilesAnewLeaveNoNotesEvenWithoutPruning() throws IOException {
    TestTable table = lake.create("t").append(1, 2).deleteByPosition(2).addStatistics();
    lake.migrate().succeeds();

    for (int round = 0; round < 3; round++) {
      table.append(10 + round).table().rewriteManifests().clusterBy(file -> "all").commit();
      if (round == 2) {
        table.expire();
      }
      lake.migrate(Flag.REPLICA).succeeds();
    }

    assertThat(Disk.find(dir.resolve("new/_icetug"), "taken/")).isEmpty();
  }

  @Test
  void theFirstCopyAFailureAndTheRecoveryAreRecordedSinglyAndRetriesAreFolded() {
    TestTable table = lake.create("t").append(1);
    replicate(lake.catalogs());
    table.append(2);
    for (int attempt = 0; attempt < 4; attempt++) {
      Replicator.Status status =
          FaultyCatalog.with(
              (call, done) -> {
                if (call.startsWith("new commit")) {
                  throw new IllegalStateException("down");
                }
              },
              () -> oneRound(lake.catalogs()));
      assertThat(status.succeeded()).isFalse();
      table.append(3 + attempt);
    }
    replicate(lake.catalogs());

    assertThat(events(AuditEvent.Kind.VERIFIED))
        .extracting(AuditEvent::times)
        .containsExactly(1L, 1L, 3L, 1L);
    assertThat(events(AuditEvent.Kind.REGISTERED)).hasSize(2);
  }
}
