package dev.icetug.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.TestViews;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.view.View;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views move with their tables. */
class ViewsTest {
  private static final String SQL = "SELECT * FROM db.t";

  @TempDir Path dir;
  private TwoSites sites;
  private TestViews source;
  private TestViews target;

  @BeforeEach
  void open() throws IOException {
    sites = new TwoSites(dir);
    sites.create(Map.of()).append(1);
    sites.createView("db.v", SQL);
    source = sites.views("old");
    target = sites.views("new");
  }

  @Test
  void aViewKeepsItsUuidVersionsAndPropertiesAndNeedsNoSource() throws IOException {
    source.replace("db.v", SQL + " WHERE id > 0");
    View before = source.load("db.v");

    JsonNode moved = sites.migrate("--retire-source", "--json").exits(0).table("db.v");

    assertThat(moved.path("kind").asText()).isEqualTo("view");
    assertThat(source.has("db.v")).isFalse();
    Cli.run("verify", sites.from("old", "new")).exits(0).says("db.v");
    Disk.remove(dir.resolve("old"));
    View after = target.load("db.v");
    assertThat(after.uuid()).isEqualTo(before.uuid());
    assertThat(after.versions()).hasSize(2).containsExactlyElementsOf(before.versions());
    assertThat(after.history()).isEqualTo(before.history());
    assertThat(after.properties()).isEqualTo(before.properties());
    assertThat(after.location()).isEqualTo(dir + "/new/db/v");
    target.replace("db.v", "SELECT 2");
    assertThat(dir.resolve("old")).doesNotExist();
  }

  @Test
  void aChangedViewFailsVerifyUntilItIsCaughtUp() {
    sites.migrate().exits(0);
    assertThat(sites.migrate("--json").table("db.v").path("outcome").asText())
        .isEqualTo("up-to-date");
    source.replace("db.v", "SELECT id FROM db.t");
    Cli.run("verify", sites.from("old", "new")).exits(1);

    sites.migrate().exits(0);

    assertThat(target.sql("db.v")).isEqualTo("SELECT id FROM db.t");
    Cli.run("verify", sites.from("old", "new")).exits(0);
  }

  @Test
  void aCopyWithOtherSqlFailsEvenWhenItMayBeAhead() throws IOException {
    sites.migrate().exits(0);
    Path copy = Path.of(target.metadataFile("db.v"));
    String json;
    try (InputStream in = new GZIPInputStream(Files.newInputStream(copy))) {
      json = new String(in.readAllBytes(), UTF_8);
    }
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(copy))) {
      out.write(json.replace(SQL, "SELECT * FROM db.u").getBytes(UTF_8));
    }

    Cli.run("verify", sites.from("old", "new")).exits(1);
    Cli.run("verify", sites.from("old", "new"), "--allow-ahead").exits(1);
  }

  @Test
  void aCommitAtTheTargetIsNeverLost() {
    sites.migrate().exits(0);
    target.replace("db.v", "SELECT 'target'");
    Cli.run("verify", sites.from("old", "new")).exits(1);
    Cli.run("verify", sites.from("old", "new"), "--allow-ahead").exits(0);
    source.replace("db.v", "SELECT 'source'");
    source.replace("db.v", "SELECT 'source again'");

    Cli.run("verify", sites.from("old", "new"), "--allow-ahead").exits(1);
    sites.migrate("--retire-source").exits(1).says("has commits of its own");

    assertThat(target.sql("db.v")).isEqualTo("SELECT 'target'");
    assertThat(source.sql("db.v")).isEqualTo("SELECT 'source again'");
  }

  @Test
  void aRenamedNamespaceChangesTheDefaultAndNeverTheSql() {
    sites.createView("db.bare", "SELECT * FROM t -- not FROM db.t");

    Cli.Run run = sites.migrate("--rename-namespace", "db=sales", "--json").exits(0);

    assertThat(target.load("sales.v").currentVersion().defaultNamespace())
        .isEqualTo(Namespace.of("sales"));
    assertThat(target.sql("sales.v")).isEqualTo(SQL);
    assertThat(run.table("db.v").toString()).contains("VIEW_NAMES_OLD_PLACE");
    assertThat(run.table("db.bare").toString()).doesNotContain("VIEW_NAMES_OLD_PLACE");
    Cli.run("verify", sites.from("old", "new"), "--rename-namespace", "db=sales").exits(0);
  }

  @Test
  void aViewStaysWhileATableThatItReadsHasFailed() throws IOException {
    sites.createView("db.above", "SELECT * FROM v");
    sites.createView("db.alone", "SELECT 1");
    Files.delete(Disk.first(dir, "parquet$"));

    sites
        .migrate("--retire-source")
        .exits(1)
        .says("reads db.t, which has not moved", "reads db.v, which has not moved");

    assertThat(List.of("db.v", "db.above")).allMatch(source::has).noneMatch(target::has);
    assertThat(target.has("db.alone")).isTrue();
  }

  @Test
  void aViewOfATableThatWasLeftOutIsWarnedOf() {
    sites.migrate("--table", "db.v").exits(0).says("reads db.t, which is not in the catalog new");
  }

  @Test
  void viewsCanBeLeft() {
    JsonNode view = sites.migrate("--no-views", "--retire-source", "--json").exits(0).table("db.v");

    assertThat(view.path("outcome").asText()).isEqualTo("skipped");
    assertThat(view.path("kind").asText()).isEqualTo("view");
    assertThat(source.has("db.v")).isTrue();
    assertThat(target.has("db.v")).isFalse();
  }

  @Test
  void aCatalogWithoutViewsSkipsThemAndSaysSo() throws IOException {
    Path catalogs = dir.resolve("catalogs");
    Files.writeString(
        catalogs,
        Files.readString(catalogs)
            .replace("new.jdbc.schema-version=V1", "")
            .replace("new-catalog/catalog.db", "without-views.db"));

    JsonNode view = sites.migrate("--retire-source", "--json").exits(0).table("db.v");

    assertThat(view.path("outcome").asText()).isEqualTo("skipped");
    assertThat(view.path("reason").asText()).contains("views");
    assertThat(source.has("db.v")).isTrue();
  }

  @Test
  void aRenamedViewKeepsItsOneEntryAndARecreatedOneIsRefused() {
    sites.migrate().exits(0);
    source.rename("db.v", "db.w");

    sites.migrate().exits(0).says("renamed to db.w");

    assertThat(target.has("db.v")).isFalse();
    source.drop("db.w");
    sites.createView("db.w", "SELECT 2");
    sites.migrate().exits(1).says("is a different view");
    assertThat(target.sql("db.w")).isEqualTo(SQL);
    sites.migrate("--replace-recreated").exits(0);
    assertThat(target.sql("db.w")).isEqualTo("SELECT 2");
  }

  @Test
  void aViewGoesBackAfterACommitAtTheTarget() {
    sites.migrate("--retire-source").exits(0);
    target.replace("db.v", "SELECT 2");

    Cli.run("migrate", sites.from("new", "old"), "--retire-source").exits(0);

    assertThat(source.sql("db.v")).isEqualTo("SELECT 2");
    assertThat(source.metadataFile("db.v")).startsWith(dir + "/old/");
  }

  @Test
  void aViewIsReplicatedAndItsFilesAreNeverPruned() {
    Cli.run("replicate", sites.from("old", "new"), "--rounds", 1).exits(0);
    assertThat(target.sql("db.v")).isEqualTo(SQL);
    source.replace("db.v", "SELECT 2");
    source.rename("db.v", "db.w");

    Cli.run("replicate", sites.from("old", "new"), "--rounds", 1).exits(0);
    Cli.run("prune", sites.from("old", "new"), "--older-than", "0s", "--apply").exits(0);

    assertThat(target.sql("db.w")).isEqualTo("SELECT 2");
    assertThat(target.has("db.v")).isFalse();
  }

  @Test
  void aViewMovesInPlaceWithinOneCatalog() throws IOException {
    Cli.run(
            "migrate",
            sites.only("old"),
            "--target-catalog",
            "old",
            "-s",
            dir.resolve("old"),
            "-t",
            dir.resolve("new"))
        .exits(0);

    Disk.remove(dir.resolve("old"));
    assertThat(source.sql("db.v")).isEqualTo(SQL);
    assertThat(source.metadataFile("db.v")).startsWith(dir + "/new/");
  }
}
