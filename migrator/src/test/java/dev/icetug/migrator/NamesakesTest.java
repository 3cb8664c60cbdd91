package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.storage.StoragePair;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table {@code b.c} in the namespace {@code a}, beside {@code c} in {@code a.b}. */
class NamesakesTest {
  private static final TableIdentifier DOTTED = TableIdentifier.of("a", "b.c");
  private static final TableIdentifier NESTED = TableIdentifier.of("a", "b", "c");

  @TempDir Path dir;
  private Lake lake;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
    create(DOTTED, "dotted").append(1);
    create(NESTED, "nested").append(2);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private TestTable create(TableIdentifier name, String folder) {
    lake.source.createNamespace(name.namespace());
    return new TestTable(
            lake.source.createTable(
                name,
                TestTable.SCHEMA,
                PartitionSpec.unpartitioned(),
                dir + "/old/" + folder,
                Map.of()))
        .writing(FileFormat.AVRO);
  }

  private Replicator.Status replicateOnce() {
    return replicateOnce(Lake.all());
  }

  private Replicator.Status replicateOnce(TableQuery query) {
    ReplicateRequest request =
        ReplicateRequest.builder(query, lake.request().build())
            .catalogs(lake.catalogs())
            .rounds(1L)
            .propagateDrops(true)
            .build();
    return new ReplicateOperation(lake.operations()).prepare(request, event -> {}).run(List.of());
  }

  private List<String> planned(TableQuery.Builder query) {
    return lake
        .migrate(lake.catalogs(), query.build(), lake.request(Flag.DRY_RUN))
        .report()
        .tables()
        .stream()
        .map(TableOutcome::name)
        .toList();
  }

  @Test
  void aReplicaThatFailsIsNotHiddenByItsNamesake() throws IOException {
    Disk.remove(dir.resolve("old/dotted/data"));

    Replicator.Status status = replicateOnce();

    assertThat(status.succeeded()).isFalse();
    assertThat(status.tables()).extracting(ReplicaStatus::name).containsExactly("a.`b.c`", "a.b.c");
  }

  @Test
  void theDropOfOneReachesItsOwnReplicaAlone() {
    replicateOnce();
    lake.source.dropTable(DOTTED, false);

    replicateOnce();

    assertThat(lake.target.tableExists(DOTTED)).isFalse();
    assertThat(Reading.ids(lake.target.loadTable(NESTED))).containsExactly(2L);
  }

  @Test
  void theReplicationOfOneDoesNotDropTheOther() {
    replicateOnce();
    lake.source.dropTable(DOTTED, false);

    replicateOnce(TableQuery.builder().included(List.of("a.b.c")).build());

    assertThat(lake.target.tableExists(DOTTED)).isTrue();
  }

  @Test
  void aRecordFromBeforeNamesWereQuotedGetsTheQuotedName() throws IOException {
    lake.migrate().succeeds();
    Path record = Disk.first(dir.resolve("new/_icetug/tables"), "dotted.*json");
    Files.writeString(record, Files.readString(record).replaceFirst("a[.]`b[.]c`", "a.b.c"));
    StateFolder state =
        StateStore.forFleet(StoragePair.local(), lake.mappings(), Optional.empty()).fleetFolder();

    assertThat(state.tablesBesides(List.of(), lake.operations().context().parallel()))
        .extracting(table -> table.source().name())
        .containsExactlyInAnyOrder("a.`b.c`", "a.b.c");
  }

  @Test
  void aPatternCanChooseEither() {
    assertThat(planned(TableQuery.builder().included(List.of("a.b.c")))).containsExactly("a.b.c");
    assertThat(planned(TableQuery.builder().excluded(List.of("a.b.c")))).containsExactly("a.`b.c`");
    assertThat(planned(TableQuery.builder().included(List.of("a.\"b.*\""))))
        .containsExactly("a.`b.c`");
    assertThat(planned(TableQuery.builder().excluded(List.of("a.`b.c`")))).containsExactly("a.b.c");
  }

  @Test
  void decommissioningOneKeepsTheFilesOfTheOther() throws IOException {
    lake.migrate(lake.catalogs(), Lake.all(), lake.request().retireSource(true).together(true))
        .succeeds();
    OldStorage old = new OldStorage(lake);

    old.decommission(old.request().tables(TableQuery.builder().names(List.of(NESTED)).build()));

    assertThat(old.listed("deletable"))
        .isNotEmpty()
        .allMatch(file -> file.startsWith(dir.resolve("old/nested")));
  }

  @Test
  void aNameThatOnlyOneTableCanHaveNeedsNoQuotes() throws IOException {
    lake.source.dropTable(NESTED, false);
    Disk.remove(dir.resolve("old/nested"));
    TableQuery typed = TableQuery.builder().names(List.of(NESTED)).build();
    lake.migrate(lake.catalogs(), typed, lake.request().retireSource(true)).succeeds();
    OldStorage old = new OldStorage(lake);

    old.assertSafe(old.request().tables(typed));
  }
}
