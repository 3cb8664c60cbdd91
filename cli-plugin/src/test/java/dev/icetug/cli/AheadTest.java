package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.Disk;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code verify} after the cutover, when the target has moved on. */
class AheadTest {
  @TempDir Path dir;
  private TwoSites sites;
  private TestTable table;

  @BeforeEach
  void open() throws IOException {
    sites = new TwoSites(dir);
    table = sites.create(Map.of()).append(1, 2).append(3).deleteByPosition(2);
  }

  private Cli.Run verify(Object... more) {
    return Cli.run("verify", sites.from("old", "new"), "--allow-ahead", more);
  }

  @Test
  void aRetiredTableIsFoundAndPassesOnlyWhereItMayBeAhead() {
    sites.migrate("--retire-source").exits(0);
    sites.at("new").append(4).set("owner", "somebody else");

    Cli.run("verify", sites.from("old", "new")).exits(1).says("db.t");
    verify("--level", "rows").exits(0).says("db.t");
    verify("--table", "db.t").exits(0);
    Cli.verify(table, dir.resolve("new/db/t"), "--allow-ahead").exits(0);
  }

  @Test
  void aTargetThatLacksACommitOfTheSourceFailsHoweverFarItHasGone() {
    sites.migrate("--verify", "bytes").exits(0);
    table.append(4);
    verify().exits(1);

    sites.at("new").append(5).append(6);
    verify().exits(1);
    sites.at("new").compact().expire();
    assertThat(verify().exit()).isNotZero();
  }

  @Test
  void expiredSnapshotsCountOnlyAsFarAsTheyWereProven() throws IOException {
    sites.migrate("--retire-source").exits(0);
    sites.at("new").append(4).compact().expire();

    verify().exits(0);
    verify("--level", "bytes").exits(5).says("DESCENT_UNKNOWN");
    Disk.remove(dir.resolve("new/_icetug"));
    assertThat(Cli.verify(table, dir.resolve("new/db/t"), "--allow-ahead").exit()).isNotZero();
  }

  @Test
  void aFileThatOutlivedItsSnapshotIsStillCompared() throws IOException {
    sites.migrate("--verify", "bytes", "--retire-source").exits(0);
    sites.at("new").append(4).expire();
    Disk.flip(sites.copyOf(table.fileOf(3)), 20);

    verify("--level", "bytes").exits(1);
  }

  @Test
  void aLaterCommitThatIsBrokenFails() throws IOException {
    sites.migrate("--retire-source").exits(0);
    Files.delete(Path.of(sites.at("new").append(4).fileOf(4).location()));

    verify().exits(1);
  }

  @Test
  void aRetiredTableThatLeftTheTargetCatalogFails() {
    sites.migrate("--retire-source").exits(0);
    sites.catalog("new").dropTable(TwoSites.NAME, false);

    verify().exits(1).says("db.t");
  }
}
