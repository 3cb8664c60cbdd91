package dev.icetug.upgrader.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.upgrader.DowngradeRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A downgrade that is run again, after it has finished, was interrupted or was refused. */
class DowngradeAgainTest {
  @TempDir Path dir;
  private Site site;
  private TestTable table;

  @BeforeEach
  void open() {
    site = new Site(dir);
    site.catalog("new");
    table = site.create(3).append(1, 2).deleteByPosition(1);
  }

  @AfterEach
  void close() {
    site.close();
  }

  private DowngradeRequest.Builder into(String catalog) {
    return DowngradeRequest.builder(
        new CatalogPair(site.spec("old"), site.spec(catalog), Map.of()),
        TableRef.InCatalog.named(Site.NAME),
        MappingSpec.to(dir + "/back"));
  }

  private DowngradeRequest.Builder retiring() {
    return into("new").retireSource(true);
  }

  private TableOutcome run(DowngradeRequest.Builder request) {
    return new DowngradeOperation(site.operation()).run(request.build()).outcome();
  }

  private TableOutcome succeeds(DowngradeRequest.Builder request) {
    TableOutcome outcome = run(request);
    assertThat(outcome.outcome())
        .as("%s", outcome.reason())
        .isNotEqualTo(TableOutcome.Outcome.FAILED);
    return outcome;
  }

  private void assertDone(DowngradeRequest.Builder request) {
    TableOutcome outcome = succeeds(request);
    assertThat(outcome.outcome()).isEqualTo(TableOutcome.Outcome.UP_TO_DATE);
    assertThat(outcome.targetMetadata()).contains(copy("new").metadataFile());
  }

  private IcetugException refusal(ErrorCode code, DowngradeRequest.Builder request) {
    IcetugException refusal = run(request).error().orElseThrow();
    assertThat(refusal).hasFieldOrPropertyWithValue("code", code);
    return refusal;
  }

  private TestTable copy(String catalog) {
    return new TestTable(site.catalog(catalog).loadTable(Site.NAME));
  }

  @Test
  void aRetiredTableStaysDoneWhateverIsCommittedOrCleanedUp() throws IOException {
    succeeds(retiring());
    assertDone(retiring());
    assertDone(into("new").dryRun(true));

    copy("new")
        .set("write.metadata.previous-versions-max", "1")
        .set("write.metadata.delete-after-commit.enabled", "true")
        .append(3)
        .expire();
    Disk.remove(dir.resolve("old"));

    assertDone(retiring());
    assertDone(into("new"));
    assertThat(Reading.ids(copy("new").table())).containsExactly(2L, 3L);
  }

  @Test
  void commitsAtTheTargetAloneLeaveItDoneAndTheSourceCanStillBeRetired() {
    succeeds(into("new"));
    copy("new").append(3);

    assertDone(into("new"));
    assertThat(succeeds(retiring()).retired()).isTrue();

    assertThat(site.catalog("old").tableExists(Site.NAME)).isFalse();
    assertThat(Reading.ids(copy("new").table())).containsExactly(2L, 3L);
    assertDone(retiring());
  }

  @Test
  void aSourceIsNotRetiredOnceItsRowsCannotBeComparedWithTheTarget() {
    succeeds(into("new"));
    copy("new").append(3).expire();

    assertDone(into("new"));
    refusal(ErrorCode.DIVERGED_TARGET, retiring());

    assertThat(site.catalog("old").tableExists(Site.NAME)).isTrue();
  }

  @Test
  void commitsToAnEarlierDowngradeAreNotTakenForThisOne() {
    succeeds(into("new"));
    table.append(3);
    copy("new").append(4).append(5).expire();

    refusal(ErrorCode.DIVERGED_TARGET, into("new"));
  }

  @ParameterizedTest
  @CsvSource({
    "new commit, true",
    "old rename, false",
    "old rename, true",
    "old drop, false",
    "old drop, true"
  })
  void aRunThatLostItsCatalogAtAnyStepIsFinished(String step, boolean afterIt) {
    AtomicBoolean down = new AtomicBoolean();
    Throwable unused =
        catchThrowable(
            () ->
                FaultyCatalog.with(
                    (call, done) -> {
                      if (down.get() || (call.startsWith(step) && done == afterIt)) {
                        down.set(true);
                        throw new IllegalStateException("The connection is lost");
                      }
                    },
                    () -> run(retiring())));
    assertThat(down).isTrue();

    succeeds(retiring());

    assertDone(retiring());
    assertThat(site.catalog("old").listTables(Site.NAME.namespace())).isEmpty();
    assertThat(Reading.ids(copy("new").table())).containsExactly(2L);
  }

  @Test
  void aWriterWithAFastClockDoesNotStopTheNextRun() throws IOException {
    new Tamper(table.set("owner", "them").metadataFile())
        .json(root -> root.put("last-updated-ms", root.get("last-updated-ms").asLong() + 55_000));
    succeeds(into("new"));
    copy("old").append(3);

    succeeds(into("new"));

    assertThat(Reading.ids(copy("new").table())).containsExactly(2L, 3L);
  }

  @Test
  void aSourceThatWasOnlyRenamedIsNotDone() {
    succeeds(into("new"));
    site.catalog("old").renameTable(Site.NAME, TableIdentifier.of("db", "renamed"));

    assertThat(refusal(ErrorCode.NO_TABLE, retiring())).hasMessageContaining("no record");
  }

  @Test
  void aCommitToTheRetiredOriginalIsNotHidden() {
    succeeds(retiring());
    String later =
        new TestTable(
                site.catalog("old")
                    .registerTable(TableIdentifier.of("db", "again"), table.metadataFile()))
            .append(3)
            .metadataFile();

    assertThat(refusal(ErrorCode.DIVERGED_TARGET, retiring())).hasMessageContaining(later);
  }

  @Test
  void anEntryThatWasSetBackToAnEarlierDowngradeIsNotDone() {
    String first = succeeds(into("new")).targetMetadata().orElseThrow();
    table.append(3);
    succeeds(retiring());
    site.catalog("new").dropTable(Site.NAME, false);
    site.catalog("new").registerTable(Site.NAME, first);

    refusal(ErrorCode.DIVERGED_TARGET, retiring());
  }

  @ParameterizedTest
  @ValueSource(strings = {"old", "new"})
  void aTargetThatHasLostAFileIsNotDone(String catalog) throws IOException {
    DowngradeRequest.Builder request = into(catalog).retireSource(catalog.equals("new"));
    succeeds(request);
    Files.delete(Path.of(copy(catalog).tasks().get(0).file().location()));

    refusal(ErrorCode.DAMAGED_TARGET, request);
  }

  @Test
  void anOutageOfTheTargetIsNoDamage() {
    succeeds(retiring());
    site.watch(dir.resolve("back"));

    FaultyFileSystem.with(
        (call, path) -> {
          if (call.equals("open") && path.contains("/data")) {
            throw new IOException("The store is down");
          }
        },
        () -> refusal(ErrorCode.STORAGE_FAILURE, retiring()));

    assertDone(retiring());
  }

  @Test
  void eachRefThatIsInTheWayIsNamedInTheFirstRefusal() {
    table.table().updateSchema().addColumn("odd", Types.UnknownType.get()).commit();
    table.table().newFastAppend().commit();
    table.tag("one").tag("two");

    assertThat(refusal(ErrorCode.UNSUPPORTED_FORMAT, into("new")))
        .hasMessageContainingAll("DROP TAG `one`", "DROP TAG `two`");
  }

  @Test
  void aBranchThatAloneNeedsALostFileIsNamed() throws IOException {
    Path lost = Path.of(table.fileOf(2).location());
    table.table().manageSnapshots().createBranch("audit").commit();
    table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    table.append(3);
    Files.delete(lost);

    assertThat(refusal(ErrorCode.MISSING_FILE, into("new").dryRun(true)))
        .hasMessageContaining("DROP BRANCH `audit`");

    table.table().manageSnapshots().removeBranch("audit").commit();
    succeeds(into("new"));
    assertThat(Reading.ids(copy("new").table())).containsExactly(3L);
  }

  @Test
  void aTagFromBeforeTheTableWasReplacedIsNamed() {
    table.table().updateSpec().addField("region").commit();
    table.append(3).tag("before");
    Schema replaced =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "region", Types.LongType.get()));
    site.catalog("old")
        .newReplaceTableTransaction(
            Site.NAME, replaced, PartitionSpec.unpartitioned(), table.location(), Map.of(), false)
        .commitTransaction();

    assertThat(refusal(ErrorCode.UNSUPPORTED_FORMAT, into("new").dryRun(true)))
        .hasMessageContaining("DROP TAG `before`");

    copy("old").table().manageSnapshots().removeTag("before").commit();
    succeeds(into("new"));
  }
}
