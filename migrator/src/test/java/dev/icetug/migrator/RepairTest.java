package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.repair.Repair;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.RepairOperation;
import dev.icetug.migrator.service.RepairRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.testkit.TestViews;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A repair makes a plain copy usable, with the original gone. */
class RepairTest {
  @TempDir Path dir;
  private Lake lake;
  private final MoveSettings.Builder settings =
      MoveSettings.builder(MappingSpec.NONE).verify(VerifyOptions.Level.STRUCTURE);

  @BeforeEach
  void open() {
    lake = new Lake(dir);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private Path moveByHand(String to) throws IOException {
    Path hidden = Files.move(dir.resolve("old"), dir.resolve("hidden"));
    Files.createDirectories(dir.resolve(to).getParent());
    return Files.move(hidden, dir.resolve(to));
  }

  private CatalogPair into(String catalog) {
    return new CatalogPair(Optional.empty(), Optional.of(lake.spec(catalog)), Map.of());
  }

  private List<Repair.Repaired> repair(CatalogPair catalogs, TableQuery tables) {
    return new RepairOperation(lake.operations())
        .run(RepairRequest.builder(tables, settings.build()).catalogs(catalogs).build())
        .tables();
  }

  private Repair.Repaired repair(Path table) {
    return repair(CatalogPair.NONE, TableQuery.at(table.toString())).get(0);
  }

  private static boolean isWhole(Repair.Repaired table) {
    return table.error().isEmpty() && table.outcome().outcome() != TableOutcome.Outcome.FAILED;
  }

  /** Repairs a table, and returns its new metadata file. */
  private String repaired(Path table) {
    Repair.Repaired result = repair(table);
    assertThat(result).matches(RepairTest::isWhole);
    return result.outcome().targetMetadata().orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everySnapshotReadsAsBeforeAndOnlyTheHintIsChanged(int format) throws IOException {
    Map<Long, List<String>> rows =
        Reading.everySnapshot(
            TestTable.withEverything(dir.resolve("old/db/t"), format).metadataFile());
    Path copy = moveByHand("restored/from/backup");
    Map<String, ByteBuffer> before = new HashMap<>(Disk.contents(copy));
    before.keySet().removeIf(file -> file.endsWith("version-hint.text"));

    settings.verify(VerifyOptions.Level.ROWS);
    String repaired = repaired(copy.resolve("db/t"));

    assertThat(Reading.everySnapshot(repaired)).isEqualTo(rows);
    assertThat(Reading.wrongSizes(repaired)).isEmpty();
    assertThat(Disk.contents(copy)).containsAllEntriesOf(before);
    TableOutcome again = repair(copy.resolve("db/t")).outcome();
    assertThat(again.outcome()).isEqualTo(TableOutcome.Outcome.UP_TO_DATE);
    assertThat(again.targetMetadata()).contains(repaired);
  }

  @ParameterizedTest
  @CsvSource({"copy, parquet$", "copy, snap-", "copy, m0.avro", "old/inside, parquet$"})
  void aFileThatTheCopyLacksIsNamedEvenIfTheOriginalHasIt(String place, String file)
      throws IOException {
    TestTable.create(dir.resolve("old"), 2).append(1);
    Disk.copy(dir.resolve("old"), dir.resolve("between"));
    Path copy = Files.move(dir.resolve("between"), dir.resolve(place));
    Path lost = Disk.first(copy, file);
    Files.delete(lost);

    TableOutcome outcome = repair(copy).outcome();

    assertThat(outcome.outcome()).isEqualTo(TableOutcome.Outcome.FAILED);
    assertThat(outcome.error().orElseThrow().getMessage())
        .contains(lost.toString())
        .doesNotContainIgnoringCase("source");
  }

  @Test
  void aCopyInsideItsOldFolderIsRepaired() throws IOException {
    TestTable.create(dir.resolve("old"), 2).append(1, 2).deleteByPosition(1);
    Path copy = moveByHand("old/restored");

    assertThat(Reading.ids(repaired(copy))).containsExactly(2L);
  }

  @Test
  void aTableThatIsInItsPlaceAndADryRunWriteNothing() throws IOException {
    TestTable.create(dir.resolve("old"), 2).append(1);
    Map<String, ByteBuffer> before = Disk.contents(dir.resolve("old"));
    assertThat(repair(dir.resolve("old")).outcome().outcome())
        .isEqualTo(TableOutcome.Outcome.UP_TO_DATE);
    Path copy = moveByHand("copy");

    settings.dryRun(true);
    Repair.Repaired planned = repair(copy);

    assertThat(planned.outcome().outcome()).isEqualTo(TableOutcome.Outcome.PLANNED);
    assertThat(planned.mapping()).contains(new Mapping(dir + "/old", copy.toString()));

    assertThat(Disk.contents(copy)).isEqualTo(before);
  }

  @Test
  void aWarehouseIsRepairedAndRegisteredWithItsViews() throws IOException {

    lake.create("t").append(1, 2).deleteByPosition(2);
    new TestViews(lake.source).create("db.v", dir + "/old/db/v", "SELECT * FROM t");
    TableQuery warehouse = TableQuery.builder().warehouse(dir + "/new").build();
    moveByHand("new");

    assertThat(repair(into("new"), warehouse)).hasSize(2).allMatch(RepairTest::isWhole);

    assertThat(Reading.ids(lake.atTarget("t").append(3).table())).containsExactly(1L, 3L);
    assertThat(new TestViews(lake.target).load("db.v").location()).isEqualTo(dir + "/new/db/v");
    assertThat(dir.resolve("old")).doesNotExist();
    assertThat(repair(into("new"), warehouse)).hasSize(2).allMatch(RepairTest::isWhole);
    assertThat(Reading.ids(lake.atTarget("t").table())).containsExactly(1L, 3L);
  }

  @Test
  void aSoundRepairIsNotDiscardedForAnEarlierVersion() throws IOException {
    TestTable table = TestTable.create(dir.resolve("old"), 2).append(1);
    String earlier = table.metadataFile().replace("/old/", "/copy/");
    table.append(2);
    Path copy = moveByHand("copy");
    repaired(copy);
    Path rewritten = Disk.first(copy, "relocated-.*/v3.metadata.json");

    repair(Path.of(earlier));

    assertThat(rewritten).exists();
    assertThat(Reading.ids(rewritten.toString())).containsExactly(1L, 2L);
  }

  @Test
  void aRerunWithTheSameFileKeepsTheCommitsSince() throws IOException {
    String file = lake.create("t").append(1).metadataFile().replace("/old/", "/new/");
    moveByHand("new");
    repair(into("new"), TableQuery.at(file));
    String current = lake.atTarget("t").append(2).metadataFile();

    Repair.Repaired again = repair(into("new"), TableQuery.at(file)).get(0);

    assertThat(again.outcome().outcome()).isEqualTo(TableOutcome.Outcome.UP_TO_DATE);
    assertThat(again.outcome().targetMetadata()).contains(current);
    assertThat(Reading.ids(lake.atTarget("t").table())).containsExactly(1L, 2L);
  }

  @Test
  void aCopyWhoseMetadataWasEditedByHandDoesNotPassByTheOriginalsFiles() throws IOException {
    TestTable.create(dir.resolve("old"), 2).append(1);
    Disk.copy(dir.resolve("old"), dir.resolve("copy"));
    for (Path file : Disk.find(dir.resolve("copy"), "json$")) {
      Files.writeString(file, Files.readString(file).replace(dir + "/old", dir + "/copy"));
    }

    assertThat(repair(dir.resolve("copy")).error().orElseThrow().code())
        .isEqualTo(ErrorCode.PLAIN_COPY);
  }

  @Test
  void theEntryOfTheOriginalIsNeverPointedAtItsBackup() throws IOException {

    String pointer = lake.create("t").append(1).metadataFile();
    Disk.copy(dir.resolve("old"), dir.resolve("backup"));

    Repair.Repaired refused = repair(into("old"), TableQuery.at(dir + "/backup/db/t")).get(0);

    assertThat(refused.error().orElseThrow())
        .hasFieldOrPropertyWithValue("code", ErrorCode.CONFLICT)
        .hasMessageContaining(pointer);

    assertThat(lake.atSource("t").metadataFile()).isEqualTo(pointer);
  }

  @Test
  void aTableWithItsMetadataApartKeepsItsLayout() throws IOException {

    String file =
        lake.create("t", Map.of("write.metadata.path", dir + "/old/meta/t"))
            .append(1)
            .metadataFile();
    moveByHand("copy");

    String repaired = repaired(Path.of(file.replace("/old/", "/copy/")));

    assertThat(TestTable.open(repaired).location()).isEqualTo(dir + "/copy/db/t");
    assertThat(Reading.ids(repaired)).containsExactly(1L);
  }
}
