package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MigrateTest {
  @TempDir Path dir;
  private Workspace work;
  private TestTable table;

  @BeforeEach
  void setUp() {
    work = new Workspace(dir);
    table = work.table(2);
  }

  private Path atTarget(long id) {
    return Path.of(
        table.fileOf(id).location().replace(work.source().toString(), work.target().toString()));
  }

  @Test
  void movesVerifiesAndSaysWhatToRegisterWithoutTouchingTheSource() throws IOException {
    Map<String, ByteBuffer> before = Disk.contents(work.source());
    work.migrate(table, "--dry-run").exits(0).says("nothing was written");
    assertThat(work.target()).doesNotExist();

    work.migrate(table)
        .exits(0)
        .says("PASS", "Metadata location to register: " + work.moved(table));

    assertThat(Disk.contents(work.source())).isEqualTo(before);
    assertThat(work.target().resolve("metadata/version-hint.text")).hasContent("7");
    assertThat(work.migrate(table, "--json").exits(0).table().path("outcome").asText())
        .isEqualTo("up-to-date");
    work.assertMovedWhole(table, work.moved(table));
  }

  @Test
  void catchingUpCopiesAndVerifiesOnlyWhatIsNew() {
    work.migrate(table).exits(0);

    JsonNode second = work.migrate(table.append(10), "--json").exits(0).table();

    assertThat(second.at("/copy/copied").asInt()).isEqualTo(4);
    assertThat(second.at("/copy/already_there").asInt()).isZero();
    assertThat(second.at("/verification/snapshots").asInt()).isEqualTo(1);
    assertThat(work.target().resolve("metadata/version-hint.text")).hasContent("8");
  }

  @Test
  void publishesNothingWhenVerificationFails() throws IOException {
    Disk.copyFile(Path.of(table.fileOf(1).location()), atTarget(1));
    Disk.flip(atTarget(1), 10);

    work.migrate(table, "--trust-sizes", "--verify", "bytes").exits(1).says("BYTES_DIFFER");

    work.assertNothingPublished();
  }

  @Test
  void aRerunSuppliesALostFileAndMendsADamagedOne() throws IOException {
    work.migrate(table).exits(0);
    Files.delete(atTarget(1));
    assertThat(work.migrate(table, "--json").exits(0).table().at("/copy/copied").asInt())
        .isEqualTo(1);

    Disk.shorten(atTarget(1), 1);
    work.migrate(table).exits(0).says("Mended 1 file", "_damaged");

    work.assertMovedWhole(table, work.moved(table));
  }

  @Test
  void buildsOnAnotherToolsCopyOnlyIfItIsSound() throws IOException {
    work.rewrite(table).exits(0);
    Disk.copyRows(work.staging());
    Tamper copy =
        new Tamper(work.moved(table))
            .compressing("snappy")
            .entries(entry -> {})
            .lists(list -> list.put("manifest_length", 1L));
    table.append(10).deleteByPosition(1);

    work.migrate(table).exits(3).says("is damaged", "manifest_length");
    copy.entries(entry -> {});
    work.migrate(table).exits(0);

    work.assertMovedWhole(table, work.moved(table));
  }

  @Test
  void refusesATargetWithCommitsOfItsOwn() throws IOException {
    TestTable.open(Cli.migrate(table, work.target())).append(50);
    Map<String, ByteBuffer> before = Disk.contents(work.target().resolve("metadata"));

    work.migrate(table, "--json").exits(3).failsWith("DIVERGED_TARGET");
    work.migrate(table.append(10), "--overwrite", "--json").exits(3).failsWith("DIVERGED_TARGET");
    work.migrate(table.append(11), "--json").exits(3).failsWith("DIVERGED_TARGET");

    assertThat(Disk.contents(work.target().resolve("metadata"))).isEqualTo(before);
  }

  @Test
  void adoptsAnInterruptedRunsManifestsEvenFromAnotherDeflater() throws IOException {
    work.rewrite(table).exits(0);
    Cli.run("copy", work.staging(), "--no-publish").exits(0);
    for (Path list : Disk.find(work.target(), "snap-")) {
      Files.delete(list);
    }
    Path manifest = Disk.first(work.target(), "m0.avro");
    byte[] before = Files.readAllBytes(manifest);
    new Tamper(work.moved(table)).avro(manifest, entries -> {});
    assertThat(Files.readAllBytes(manifest)).isNotEqualTo(before);

    work.migrate(table).exits(0);

    work.assertMovedWhole(table, work.moved(table));
  }

  @Test
  void finishesASyncedTargetWithoutCopyingItsDataAgain() throws IOException {
    Disk.copy(work.source(), work.target());
    Object untouched = Files.getAttribute(atTarget(1), "unix:ino");
    Disk.flip(atTarget(8), 10);

    work.migrate(table).exits(3).says("plain copy or sync", "--overwrite");
    assertThat(Cli.verify(table, work.target()).exits(1).codes()).contains("SOURCE_LOCATION");
    work.migrate(table, "--overwrite", "--verify", "bytes").exits(0);

    assertThat(Files.getAttribute(atTarget(1), "unix:ino")).isEqualTo(untouched);
    work.assertMovedWhole(table, work.moved(table));
  }

  @Test
  void oneStoreUnderTwoNamesIsWrittenSideBySideAndCaughtUp() throws IOException {
    Path link = Files.createSymbolicLink(dir.resolve("link"), work.source());
    Cli.run("migrate", "-l", table.metadataFile(), "-t", link, "--overwrite")
        .exits(0)
        .says("gc.enabled=false", "DO NOT DELETE THE SOURCE");
    table.append(10).deleteByPosition(1);
    Map<String, ByteBuffer> before = Disk.contents(work.source());
    before.keySet().removeIf(path -> path.startsWith("_icetug"));

    String copy = Cli.migrate(table, link);

    assertThat(copy).startsWith(link + "/metadata/relocated-");
    assertThat(Disk.contents(work.source())).containsAllEntriesOf(before);
    assertThat(Reading.everySnapshot(copy)).isEqualTo(Reading.everySnapshot(table.metadataFile()));
    assertThat(
            Cli.verify(table, copy, "--level", "rows")
                .exits(0)
                .json()
                .path("shares_storage")
                .asText())
        .isEqualTo("yes");
  }

  @Test
  void aCopyThatTheStateDoesNotKnowIsAdoptedByContent() throws IOException {
    work.rewrite(table).exits(0);
    Disk.copyRows(work.staging());
    Disk.flip(atTarget(1), 10);

    work.migrate(table).exits(3).says("BYTES_DIFFER");
  }

  @Test
  void aCatchUpStillSaysThatEarlierFilesAreShared() throws IOException {
    Files.createSymbolicLink(
        Files.createDirectories(work.target()).resolve("data"), work.source().resolve("data"));
    work.migrate(table, "--side-by-side").exits(0).says("DO NOT DELETE");

    work.migrate(table.set("a", "b"), "--side-by-side")
        .exits(0)
        .says("what is new is the same", "DO NOT DELETE");
  }

  @Test
  void aBranchCommitAtTheTargetIsSeenAfterTheSourceHasForgottenThatVersion() throws IOException {
    table.set("write.metadata.previous-versions-max", "1");
    TestTable.open(Cli.migrate(table, work.target())).appendToBranch("dev", 50);
    table.append(10).append(11).append(12).append(13);
    Files.delete(work.source().resolve("metadata/v9.metadata.json"));

    work.migrate(table, "--json").exits(3).failsWith("DIVERGED_TARGET");
    Disk.remove(work.target().resolve("_icetug"));
    work.migrate(table, "--json").exits(3).failsWith("DIVERGED_TARGET");
  }

  @Test
  void aRerunRemovesWhatARunLeftThatWasKilledWhilePublishing() throws IOException {
    Workspace killed = new Workspace(dir.resolve("killed"));
    TestTable orders = killed.table(2);
    killed.migrate(orders).exits(0);
    Disk.remove(killed.target().resolve("_icetug"));
    Path leftover = Files.writeString(killed.target().resolve("metadata/.icetug-tmp-1f"), "half");

    killed.migrate(orders).exits(0);

    assertThat(leftover).doesNotExist();
  }

  @Test
  void aRemovedFileMayNotTakeThePathOfALiveOne() throws IOException {
    Workspace merged = new Workspace(dir.resolve("merged"));
    TestTable orders = TestTable.create(merged.source(), 2).append(1).append(2);
    String live = orders.fileOf(2).location();
    orders.table().newDelete().deleteFile(orders.fileOf(1)).commit();
    new Tamper(orders.expire().metadataFile())
        .entries(
            entry -> {
              if (entry.get("status").equals(2)) {
                ((org.apache.avro.generic.GenericRecord) entry.get("data_file"))
                    .put("file_path", live.replace(merged.source().toString(), "/gone"));
              }
            });

    merged
        .migrate(orders, "--map", "/gone=" + merged.target())
        .exits(3)
        .says("expiring that snapshot would delete the file");

    merged.assertNothingPublished();
  }
}
