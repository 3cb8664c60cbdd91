package dev.icetug.migrator;

import static dev.icetug.verifier.findings.Verification.Outcome.FAIL;
import static dev.icetug.verifier.findings.Verification.Outcome.PASS;
import static dev.icetug.verifier.options.VerifyOptions.ComparisonMode.AHEAD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.Warnings;
import dev.icetug.core.sql.ViewChoices;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.service.StatusOperation;
import dev.icetug.migrator.service.StatusRequest;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A view's copy follows what dbt, Nessie and damage do to it. */
class ViewChangesTest {
  @TempDir Path dir;
  private ViewLake views;

  @BeforeEach
  void open() {
    views = new ViewLake(dir);
  }

  @AfterEach
  void close() {
    views.close();
  }

  private void replaceAt(String folder, String sql) {
    views.source.builder("db.v", dir + "/old/db/" + folder, sql).replace();
  }

  private List<String> status() {
    return new StatusOperation(views.lake.operations())
        .run(StatusRequest.builder(dir + "/new").build()).tables().stream()
            .filter(table -> table.source().view())
            .map(table -> table.lastRun().status())
            .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aViewIsFollowedToNewLocations(boolean byCommit) {
    if (byCommit) {
      views.lake.withTargetThatCannotCommit();
    }
    views.view("v", "SELECT 0").create();
    views.migrate().succeeds();

    for (int next = 1; next < 4; next++) {
      replaceAt("v-" + next, "SELECT " + next);
      views.migrate().succeeds();

      assertThat(views.target.sql("db.v")).isEqualTo("SELECT " + next);
      assertThat(views.target.load("db.v").location()).isEqualTo(dir + "/new/db/v-" + next);
      assertThat(views.verify()).isEqualTo(PASS);
    }
    assertThat(status()).hasSize(1);
    views.target.replace("db.v", "SELECT 'own'");
    replaceAt("v-last", "SELECT 'source'");
    views.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @Test
  void aNewLocationIsFollowedWithoutTheState() throws IOException {
    views.view("v", "SELECT 0").create();
    views.migrate().succeeds();
    views.lake.loseState();
    replaceAt("v-1", "SELECT 1");

    views.migrate().succeeds();

    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 1");
  }

  @Test
  void aViewThatIsRenamedAndRelocatedKeepsItsOneEntry() {
    views.view("before", "SELECT 0").create();
    views.migrate().succeeds();
    views.source.rename("db.before", "db.v");
    replaceAt("v-1", "SELECT 1");

    views.migrate().succeeds();

    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 1");
    assertThat(views.target.has("db.before")).isFalse();
  }

  @Test
  void aServersFileIsKnownWithoutTheStateAndAnotherWritersIsNot() throws IOException {
    views.lake.withTargetThatCannotCommit();
    views.renameCatalog("old", "lake");
    views.view("v", "SELECT 0 FROM old.db.t").create();
    for (int next = 1; next < 4; next++) {
      views.migrate().succeeds();
      views.lake.loseState();
      views.source.replace("db.v", "SELECT %d FROM old.db.t".formatted(next));
    }
    views.migrate().succeeds();
    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 3 FROM lake.db.t");

    views.target.replace("db.v", "SELECT 'own'");
    views.lake.loseState();
    views.source.replace("db.v", "SELECT 4");
    views.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @Test
  void aServersFileIsKnownByACopyThatLiesInASideFolder() throws IOException {
    views.lake.withTargetThatCannotCommit();
    views.view("v", "SELECT 0 FROM old.db.t").create();
    for (String name : List.of("first", "lake")) {
      views.renameCatalog("old", name);
      views.migrate().succeeds();
    }
    views.lake.loseState();
    views.source.replace("db.v", "SELECT 1 FROM old.db.t");

    views.migrate().succeeds();

    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 1 FROM lake.db.t");
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "false, 3", "true, 1", "true, 2", "true, 3", "true, 10"})
  void aMappedViewFollowsRandomVersionsAndRollbacks(boolean byCommit, int history) {
    if (byCommit) {
      views.lake.withTargetThatCannotCommit();
    }
    views.renameCatalog("old", "lake");
    views
        .view("v", "SELECT 0 FROM old.db.t")
        .withProperty("version.history.num-entries", String.valueOf(history))
        .create();
    Random random = new Random(history);
    for (int round = 0; round < 6; round++) {
      views.migrate().succeeds();
      assertThat(views.target.sql("db.v"))
          .isEqualTo(views.source.sql("db.v").replace("old.", "lake."));
      assertThat(views.verify()).isEqualTo(PASS);
      // Iceberg rolls a view back when it is given the SQL of a version that it still has.
      for (int commits = 1 + random.nextInt(3); commits > 0; commits--) {
        String table = random.nextBoolean() ? "old.db.t" : "t";
        views.source.replace("db.v", "SELECT %d FROM %s".formatted(random.nextInt(2), table));
      }
    }
  }

  @Test
  void aNamePassesFromAViewToATableAndBack() {
    views.view("model", "SELECT 0").create();
    views.migrate().succeeds();
    views.source.drop("db.model");
    views.lake.create("model").append(7);

    views.migrate().failsWith(ErrorCode.DIFFERENT_TABLE);
    views.migrate(views.request().replaceRecreated(true)).succeeds();
    assertThat(views.lake.targetIds("model")).containsExactly(7L);

    views.lake.source.dropTable(Lake.id("model"), false);
    views.source.create("db.model", dir + "/old/db/model-3", "SELECT 3");

    views.migrate().failsWith(ErrorCode.DIFFERENT_TABLE);
    views.migrate(views.request().replaceRecreated(true)).succeeds();
    assertThat(views.target.sql("db.model")).isEqualTo("SELECT 3");
    assertThat(Lake.names(views.lake.target)).anyMatch(name -> name.contains("model__before_"));
  }

  @Test
  void aRetiredViewKeepsItsNameFromATable() {
    views.view("model", "SELECT 0").create();
    views.migrate(views.request().retireSource(true)).succeeds();
    views.lake.create("model").append(7);

    views.migrate(views.request().replaceRecreated(true)).failsWith(ErrorCode.DIFFERENT_TABLE);

    assertThat(views.target.sql("db.model")).isEqualTo("SELECT 0");
  }

  @Test
  void aRunningReplicationFollowsBothChangesOfKindAndANewLocation() {
    views.view("v", "SELECT 0").create();
    views.view("model", "SELECT 0").create();
    AtomicBoolean changed = new AtomicBoolean();

    views.replicate(
        views.request().replaceRecreated(true),
        500,
        event -> {
          if (event.kind() == Event.Kind.REPLICATED
              && views.target.has("db.v")
              && views.target.has("db.model")
              && views.lake.target.tableExists(Lake.id("t"))
              && changed.compareAndSet(false, true)) {
            replaceAt("v-1", "SELECT 1");
            views.source.drop("db.model");
            views.lake.create("model").append(7);
            views.lake.source.dropTable(Lake.id("t"), false);
            views.source.create("db.t", dir + "/old/db/t-2", "SELECT 2");
          }
          return views.target.has("db.t")
              && views.lake.target.tableExists(Lake.id("model"))
              && views.target.sql("db.v").equals("SELECT 1");
        });

    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 1");
    assertThat(views.target.sql("db.t")).isEqualTo("SELECT 2");
    assertThat(views.lake.targetIds("model")).containsExactly(7L);
  }

  @Test
  void viewsInACircleFailUntilOneIsAccepted() {
    views.view("a", "SELECT * FROM b").create();
    views.view("b", "SELECT * FROM a").create();

    assertThat(views.replicate(views.request(), 1, event -> false))
        .filteredOn(event -> event.kind() == Event.Kind.TABLE_FAILED)
        .extracting(Event::table)
        .contains("db.a", "db.b");
    assertThat(views.migrate().table("db.a").outcome()).isEqualTo(Outcome.FAILED);

    views.choices = new ViewChoices(Map.of(), Map.of(), Set.of("db.a"));
    views.replicate(views.request(), 1, event -> false);
    assertThat(List.of("db.a", "db.b")).allMatch(views.target::has);
  }

  /** Gives the current file the name that Nessie would, and returns it. */
  private String numberZero() throws IOException {
    Path file = Path.of(views.source.metadataFile("db.v"));
    Path renamed = file.resolveSibling("00000-" + UUID.randomUUID() + ".gz.metadata.json");
    Files.copy(file, renamed);
    pointSourceAt(renamed.toString());
    return renamed.toString();
  }

  private void pointSourceAt(String file) throws IOException {
    Path current = Path.of(views.source.metadataFile("db.v"));
    byte[] bytes = Files.readAllBytes(current);
    views.source.drop("db.v");
    Files.write(current, bytes);
    views.lake.source.registerView(Lake.id("v"), file);
  }

  @Test
  void filesThatAllHaveTheNumberZeroAreOrderedByTime() throws IOException {
    views.view("v", "SELECT 0").create();
    String first = numberZero();
    views.migrate().succeeds();
    views.source.replace("db.v", "SELECT 1");
    numberZero();
    assertThat(views.verify(AHEAD)).isEqualTo(FAIL);

    views.migrate().succeeds();
    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 1");

    pointSourceAt(first);
    views.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @ParameterizedTest
  @ValueSource(strings = {"edited", "corrupt"})
  void damageRevokesAViewsProofUntilItIsMended(String damage) throws IOException {
    views.view("v", "SELECT 0").withProperty("write.metadata.compression-codec", "none").create();
    views.migrate().succeeds();
    Path copy = Path.of(views.target.metadataFile("db.v"));
    String json = Files.readString(copy, UTF_8);
    Files.writeString(copy, damage.equals("edited") ? json.replace("SELECT 0", "SELECT 9") : "{");

    assertThat(views.verify()).isEqualTo(FAIL);

    assertThat(status()).containsExactly("failed");

    assertThat(views.migrate().succeeds().table("db.v").warnings().has(Warnings.Code.FILES_MENDED))
        .isTrue();
    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 0");
    assertThat(status()).containsExactly("migrated");
  }

  @Test
  void aLostFileIsMendedAfterTheSourceHasReplacedAndDeletedIt() throws IOException {
    views.view("v", "SELECT 0").create();
    views.migrate().succeeds();
    Path original = Path.of(views.source.metadataFile("db.v"));
    Files.delete(Path.of(views.target.metadataFile("db.v")));
    views.view("v", "SELECT 1").replace();
    Files.delete(original);

    views.migrate().succeeds();
    assertThat(views.target.sql("db.v")).isEqualTo("SELECT 1");
  }
}
