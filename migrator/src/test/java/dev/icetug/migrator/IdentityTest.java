package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.service.MigrateOperation;
import dev.icetug.migrator.service.RegisterOperation;
import dev.icetug.migrator.service.RegisterRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.nio.file.Path;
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

/** Tables that are renamed, dropped and created again between runs. */
class IdentityTest {
  @TempDir Path dir;
  private Lake lake;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private void loseStateIf(boolean lost) throws IOException {
    if (lost) {
      lake.loseState();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRenameIsFollowed(boolean stateLost) throws IOException {
    lake.create("t").append(1);
    lake.migrate().succeeds();
    lake.source.renameTable(Lake.id("t"), Lake.id("u"));
    lake.atSource("u").append(2);
    loseStateIf(stateLost);

    assertThat(lake.migrate(Flag.DRY_RUN).succeeds().warningCodes())
        .containsExactly(Warnings.Code.TABLE_RENAMED);
    assertThat(Lake.names(lake.target)).containsExactly("t");
    assertThat(
            lake.migrate(lake.catalogs(), Lake.named("u"), lake.request())
                .succeeds()
                .warningCodes())
        .contains(Warnings.Code.TABLE_RENAMED);

    assertThat(Lake.names(lake.target)).containsExactly("u");
    assertThat(lake.targetIds("u")).containsExactly(1L, 2L);
    assertThat(lake.migrate().succeeds().warningCodes())
        .doesNotContain(Warnings.Code.SOURCE_DROPPED);
  }

  @Test
  void tablesThatSwapNamesSwapEntriesButOneAloneIsRefused() {
    lake.create("a").append(1);
    lake.create("b").append(2);
    lake.migrate().succeeds();
    lake.swap("a", "b");

    lake.migrate(lake.catalogs(), Lake.named("a"), lake.request())
        .failsWith(ErrorCode.DIFFERENT_TABLE);
    lake.migrate().succeeds();

    assertThat(Lake.names(lake.target)).containsExactly("a", "b");
    assertThat(lake.targetIds("a")).containsExactly(2L);
    assertThat(lake.targetIds("b")).containsExactly(1L);
  }

  @Test
  void aTargetThatIsInUseKeepsItsNameWhenTheOldTableIsRenamed() {
    lake.create("t").append(1);
    lake.migrate().succeeds();
    lake.atTarget("t").append(2);
    lake.source.renameTable(Lake.id("t"), Lake.id("t_deprecated"));

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);

    assertThat(Lake.names(lake.target)).containsExactly("t");
  }

  @Test
  void aSecondEntryForOneTableIsRefused() {
    lake.create("t").append(1);
    String copy = lake.migrate().succeeds().table().targetMetadata().orElseThrow();
    assertThatThrownBy(
            () ->
                new RegisterOperation(lake.operations())
                    .run(RegisterRequest.builder(lake.catalogs(), Lake.id("alias"), copy).build()))
        .isInstanceOfSatisfying(
            IcetugException.class,
            refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.DUPLICATE_ENTRY));

    lake.target.registerTable(Lake.id("stale"), copy);
    lake.migrate().failsWith(ErrorCode.DUPLICATE_ENTRY);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDroppedTableIsKeptAndReported(boolean stateLost) throws IOException {
    lake.create("stays");
    lake.create("t").append(1);
    lake.migrate().succeeds();
    lake.source.dropTable(Lake.id("t"), false);
    loseStateIf(stateLost);

    assertThat(lake.migrate().succeeds().warningCodes()).contains(Warnings.Code.SOURCE_DROPPED);
    lake.migrate(lake.catalogs(), Lake.named("t"), lake.request()).failsWith(ErrorCode.NO_TABLE);

    assertThat(lake.targetIds("t")).containsExactly(1L);
  }

  @Test
  void neitherARetiredNorAnExcludedTableIsReportedAsDropped() {
    lake.create("t").append(1);
    lake.create("u").append(2);
    lake.create("v").append(3);
    lake.migrate().succeeds();
    lake.migrate(lake.catalogs(), Lake.named("t", "v"), lake.request(Flag.RETIRE_SOURCE))
        .succeeds();
    lake.create("w");

    Lake.Run run =
        lake.migrate(
            lake.catalogs(), TableQuery.builder().excluded(List.of("u")).build(), lake.request());

    assertThat(run.succeeds().warningCodes()).doesNotContain(Warnings.Code.SOURCE_DROPPED);
  }

  @Test
  void theOldNameOfARenamedTableDoesNotPassForRetired() {
    lake.create("t").append(1);
    lake.migrate().succeeds();
    lake.source.renameTable(Lake.id("t"), Lake.id("u"));

    lake.migrate(lake.catalogs(), Lake.named("t"), lake.request(Flag.RETIRE_SOURCE))
        .failsWith(ErrorCode.NO_TABLE);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void aTableThatWasCreatedAgainNeedsConsentAndTheOldOneIsKept(boolean purged, boolean stateLost)
      throws IOException {
    lake.create("t").append(1).append(2);
    lake.migrate().succeeds();
    lake.source.dropTable(Lake.id("t"), purged);
    lake.create("t").append(3);
    loseStateIf(stateLost);

    lake.migrate().failsWith(ErrorCode.DIFFERENT_TABLE);
    lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request())
        .failsWith(ErrorCode.DIFFERENT_TABLE);
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
    if (stateLost) {
      lake.migrate(Flag.REPLACE_RECREATED).failsWith(ErrorCode.DIFFERENT_TABLE);
      lake.target.renameTable(Lake.id("t"), Lake.id("t_old"));
    }
    lake.migrate(Flag.REPLACE_RECREATED).succeeds();
    lake.atSource("t").append(4);
    lake.migrate().succeeds();

    assertThat(Lake.names(lake.target)).hasSize(2);
    assertThat(lake.targetIds("t")).containsExactly(3L, 4L);
    assertThat(lake.targetIds(Lake.names(lake.target).get(1))).containsExactly(1L, 2L);
  }

  @Test
  void aHadoopTableThatWasCreatedAgainGoesBesideItsPredecessor() throws IOException {
    Path folder = dir.resolve("old/db/h");
    CatalogPair intoCatalog =
        new CatalogPair(Optional.empty(), Optional.of(lake.spec("new")), Map.of());
    TestTable.create(folder, 2).append(1).append(2);
    lake.migrate(intoCatalog, TableQuery.at(folder.toString()), lake.request()).succeeds();
    Disk.remove(folder);
    TestTable again = TestTable.create(folder, 2).append(3);

    lake.migrate(
            CatalogPair.NONE,
            TableQuery.at(folder.toString()),
            lake.request(Flag.REPLACE_RECREATED, Flag.OVERWRITE))
        .failsWith(ErrorCode.DIFFERENT_TABLE);
    lake.migrate(
            intoCatalog, TableQuery.at(folder.toString()), lake.request(Flag.REPLACE_RECREATED))
        .succeeds();
    again.append(4);
    lake.migrate(intoCatalog, TableQuery.at(folder.toString()), lake.request()).succeeds();

    assertThat(lake.targetIds("h")).containsExactly(3L, 4L);
    assertThat(lake.targetIds(Lake.names(lake.target).get(1))).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoLiveTablesShareAFolderTogetherOrOneByOne(boolean together) {
    lake.withThreads(4).create("t").append(1).append(2);
    lake.source.renameTable(Lake.id("t"), Lake.id("t_old"));
    lake.create("t").append(3);

    for (TableQuery query :
        together ? List.of(Lake.all()) : List.of(Lake.named("t_old"), Lake.named("t"))) {
      lake.migrate(lake.catalogs(), query, lake.request()).succeeds();
    }

    assertThat(lake.targetIds("t_old")).containsExactly(1L, 2L);
    assertThat(lake.targetIds("t")).containsExactly(3L);
    VerifyOptions bytes =
        VerifyOptions.builder(lake.mappings()).level(VerifyOptions.Level.BYTES).build();
    assertThat(
            new FleetVerifyOperation(lake.operations())
                .run(
                    FleetVerifyRequest.builder(Lake.all(), bytes)
                        .catalogs(lake.sourceCatalogOnly())
                        .build())
                .isSafeToDeleteSource())
        .isTrue();
  }

  @Test
  void aFolderWithTwoTablesNamesOnlyOneWhoseHighestVersionIsTheNewest() {
    TableQuery folder = TableQuery.at(dir + "/old/db/t");
    lake.create("t", Lake.CLEANUP).append(1).append(2).append(3).append(4).append(5);
    lake.source.dropTable(Lake.id("t"), false);
    TestTable live = lake.create("t").append(6).append(7);

    lake.migrate(CatalogPair.NONE, folder, lake.request()).failsWith(ErrorCode.AMBIGUOUS_TABLE);
    live.append(8).append(9).append(10).append(11);
    Lake.Run run = lake.migrate(CatalogPair.NONE, folder, lake.request()).succeeds();

    assertThat(run.warningCodes()).containsExactly(Warnings.Code.OTHER_TABLE_IN_FOLDER);
    assertThat(Reading.ids(run.table().targetMetadata().orElseThrow())).startsWith(6L);
  }

  @ParameterizedTest
  @CsvSource({"source, true", "source, false", "target, true", "target, false"})
  void aRenamedTableThatWasAlsoRelocatedNeverGetsASecondEntry(String relocatedAt, boolean named) {
    lake.create("t", Lake.CLEANUP).append(1);
    lake.migrate().succeeds();
    TestTable relocated = relocatedAt.equals("source") ? lake.atSource("t") : lake.atTarget("t");
    relocated
        .table()
        .updateLocation()
        .setLocation(dir + (relocatedAt.equals("source") ? "/old" : "/new") + "/db/elsewhere")
        .commit();
    relocated.append(2).append(3).append(4).append(5).expire();
    lake.source.renameTable(Lake.id("t"), Lake.id("u"));

    Lake.Run run =
        lake.migrate(
            lake.catalogs(),
            named ? Lake.named("u") : Lake.all(),
            lake.request(Flag.RETIRE_SOURCE));

    if (relocatedAt.equals("source")) {
      run.succeeds();
      assertThat(Lake.names(lake.target)).containsExactly("u");
      assertThat(lake.targetIds("u")).containsExactly(1L, 2L, 3L, 4L, 5L);
    } else {
      run.failsWith(ErrorCode.DIVERGED_TARGET);
      assertThat(Lake.names(lake.target)).containsExactly("t");
    }
  }

  @Test
  void aCloneWithTheSameUuidIsATableOfItsOwn() {
    TestTable table = lake.create("t").append(1);
    MoveSettings cloning =
        MoveSettings.builder(MappingSpec.to(dir + "/old/db/clone"))
            .stateDir(dir + "/cloning")
            .build();
    lake.source.registerTable(
        Lake.id("clone"),
        new MigrateOperation(lake.operations())
            .runForOne(table.metadataFile(), cloning)
            .targetMetadata()
            .orElseThrow());
    lake.atSource("clone").append(2);

    lake.migrate(lake.catalogs(), Lake.named("t"), lake.request(Flag.RETIRE_SOURCE)).succeeds();
    lake.migrate().succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L);
    assertThat(lake.targetIds("clone")).containsExactly(1L, 2L);
  }

  @Test
  void aSecondEntryFromBeforeTheStateIsFoundForANamedTableToo() throws IOException {
    lake.create("t").append(1);
    lake.target.registerTable(
        Lake.id("stale"), lake.migrate().table().targetMetadata().orElseThrow());
    lake.loseState();

    lake.migrate(lake.catalogs(), Lake.named("t"), lake.request())
        .failsWith(ErrorCode.DUPLICATE_ENTRY);
  }

  @Test
  void aDroppedTableDoesNotPassForRetired() {
    TestTable table = lake.create("t").append(1);
    lake.migrate().succeeds();
    table.append(2);
    lake.source.dropTable(Lake.id("t"), false);

    lake.migrate(lake.catalogs(), Lake.named("t"), lake.request(Flag.RETIRE_SOURCE))
        .failsWith(ErrorCode.NO_TABLE);
  }

  @Test
  void aTableMovesAfterTheOneThatSharesItsFolderWasRetired() {
    lake.create("t").append(1).append(2);
    lake.source.renameTable(Lake.id("t"), Lake.id("u"));
    lake.create("t").append(3);
    lake.migrate(lake.catalogs(), Lake.named("u"), lake.request(Flag.RETIRE_SOURCE)).succeeds();

    assertThat(lake.migrate(Flag.RETIRE_SOURCE).succeeds().warningCodes()).isEmpty();

    assertThat(lake.targetIds("t")).containsExactly(3L);
  }
}
