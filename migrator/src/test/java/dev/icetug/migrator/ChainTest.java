package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.CatalogSpec;
import dev.icetug.migrator.decommission.DecommissionRequest;
import dev.icetug.migrator.fleet.FleetVerdict;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.service.PruneOperation;
import dev.icetug.migrator.service.PruneRequest;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.Equivalence;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three sites, {@code old}, {@code new} and {@code far}, of which each copies from another. */
class ChainTest {
  @TempDir Path dir;
  private RestLake sites;
  private Lake lake;
  private JdbcCatalog far;
  private boolean middleIsRest;

  @BeforeEach
  void open() {
    sites = new RestLake(dir, true);
    lake = sites.lake;
    far = FaultyCatalog.connectDirectly("far", dir.resolve("far.db"));
  }

  @AfterEach
  void close() {
    far.close();
    sites.close();
  }

  private CatalogPair catalogs(String from, String to) {
    return new CatalogPair(Optional.of(catalog(from)), Optional.of(catalog(to)), Map.of());
  }

  private CatalogSpec catalog(String site) {
    return middleIsRest && site.equals("new")
        ? sites.catalogs().target().orElseThrow()
        : lake.spec(site);
  }

  private MappingSpec mappings(String from, String to) {
    return new MappingSpec(Optional.of(dir + "/" + from), Optional.of(dir + "/" + to), List.of());
  }

  private Lake.Run migrate(String from, String to, Flag... flags) {
    MoveSettings.Builder move = MoveSettings.builder(mappings(from, to));
    Stream.of(flags).forEach(flag -> flag.turnOn(move));
    return lake.migrate(catalogs(from, to), Lake.all(), move);
  }

  private void replicate(String from, String to) {
    ReplicateRequest request =
        ReplicateRequest.builder(Lake.all(), MoveSettings.builder(mappings(from, to)).build())
            .catalogs(catalogs(from, to))
            .rounds(1L)
            .build();
    Replicator.Status status =
        new ReplicateOperation(lake.operations()).prepare(request, event -> {}).run(List.of());
    assertThat(status.succeeded()).as("%s", status).isTrue();
  }

  private void prune(String from, String to) {
    PruneRequest request =
        PruneRequest.builder(Lake.all(), MoveSettings.builder(mappings(from, to)).build())
            .catalogs(catalogs(from, to))
            .olderThan(Duration.ZERO)
            .apply(true)
            .build();
    assertThat(new PruneOperation(lake.operations()).run(request).succeeded()).isTrue();
  }

  private void assertVerified(String from, String to) {
    VerifyOptions options = VerifyOptions.builder(mappings(from, to)).build();
    FleetVerdict verdict =
        new FleetVerifyOperation(lake.operations())
            .run(
                FleetVerifyRequest.builder(Lake.all(), options)
                    .catalogs(catalogs(from, to))
                    .build());
    assertThat(verdict.outcome()).as("%s", verdict.tables()).isEqualTo(Verification.Outcome.PASS);
  }

  private void assertDecommissioned(String from, String to) throws IOException {
    OldStorage storage = new OldStorage(lake);
    storage.assertSafe(
        DecommissionRequest.builder(
                catalogs(from, to), Equivalence.of(mappings(from, to)), dir + "/lists")
            .acknowledged(List.of("_icetug")));
    Disk.remove(dir.resolve(from));
  }

  private List<Long> farIds() {
    return Reading.ids(far.loadTable(Lake.id("t")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLastSiteFollowsAMiddleOneThatSkipsVersionsAndIsPruned(boolean rest) throws IOException {
    middleIsRest = rest;
    TestTable table = lake.create("t", Lake.CLEANUP).append(1).set("n", "0");
    migrate("old", "new").succeeds();
    for (int id = 2; id <= 4; id++) {
      migrate("new", "far").succeeds();
      table.append(id).compact().expire().set("n", "a" + id).set("n", "b" + id);
      migrate("old", "new").succeeds();
      if (id == 3) {
        prune("old", "new");
      }
    }
    migrate("new", "far").succeeds();
    prune("old", "new");
    prune("new", "far");

    assertVerified("new", "far");
    migrate("old", "new", Flag.RETIRE_SOURCE).succeeds();
    assertDecommissioned("old", "new");
    migrate("new", "far", Flag.RETIRE_SOURCE).succeeds();
    assertDecommissioned("new", "far");
    assertThat(farIds()).containsExactly(1L, 2L, 3L, 4L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLastSiteFollowsWhilePruningHasTakenOnlySomeOldVersions(boolean rest) {
    middleIsRest = rest;
    TestTable table = lake.create("t", Lake.CLEANUP).append(1).set("n", "0");
    replicate("old", "new");
    table.set("n", "1");
    replicate("old", "new");
    replicate("new", "far");
    table.set("n", "2").set("n", "3");
    replicate("old", "new");
    prune("old", "new");
    table.set("n", "4").set("n", "5").set("n", "6").append(2);
    replicate("old", "new");

    replicate("new", "far");

    assertThat(farIds()).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRestoreOfTheFirstSiteStopsEachHopUntilItsCommitsAreDiscarded(boolean rest) {
    middleIsRest = rest;
    TestTable table = lake.create("t").append(1);
    String backup = table.metadataFile();
    table.append(2);
    migrate("old", "new").succeeds();
    migrate("new", "far").succeeds();
    lake.restore("t", backup);
    lake.atSource("t").append(3);

    migrate("old", "new").failsWith(ErrorCode.DIVERGED_TARGET);
    migrate("old", "new", Flag.DISCARD_TARGET_COMMITS).succeeds();
    migrate("new", "far").failsWith(ErrorCode.DIVERGED_TARGET);
    migrate("new", "far", Flag.DISCARD_TARGET_COMMITS).succeeds();

    assertThat(farIds()).containsExactly(1L, 3L);
  }

  @Test
  void twoReplicasOfOneSourceGoAtTheirOwnPace() {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    migrate("old", "new").succeeds();
    migrate("old", "far").succeeds();
    table.append(2).compact().expire().append(3);
    migrate("old", "new").succeeds();
    prune("old", "new");
    prune("old", "far");
    assertThat(farIds()).containsExactly(1L);

    lake.atTarget("t").append(9);
    migrate("old", "new").failsWith(ErrorCode.DIVERGED_TARGET);
    migrate("old", "far").succeeds();

    assertVerified("old", "far");
    assertThat(farIds()).containsExactly(1L, 2L, 3L);
  }
}
