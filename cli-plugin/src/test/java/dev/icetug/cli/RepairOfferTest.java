package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backup that caught a commit halfway is refused with a command that repairs what is whole. */
class RepairOfferTest {
  private static final Pattern COMMAND = Pattern.compile("icetug (repair [^\\n]*)");

  @TempDir Path dir;
  private TestTable table;
  private String wholeName;
  private List<Path> wholeFiles;

  @BeforeEach
  void commitWhatIsWhole() throws IOException {
    table = TestTable.create(dir.resolve("old/db/t"), 2).append(1, 2);
    wholeName = Path.of(table.metadataFile()).getFileName().toString();
    wholeFiles = Disk.find(dir.resolve("old"), "");
  }

  private List<Path> lateFiles(String pattern) throws IOException {
    List<Path> late = new ArrayList<>(Disk.find(dir.resolve("old"), pattern));
    late.removeAll(wholeFiles);
    assertThat(late).isNotEmpty();
    return late;
  }

  private Path restore() throws IOException {
    return Files.move(dir.resolve("old"), dir.resolve("copy")).resolve("db/t");
  }

  /** Runs the first command that a failed run has offered. */
  private static Cli.Run takeOffer(Cli.Run refused) {
    assertThat(refused.exit()).isNotZero();
    String text = refused.out() + refused.err();
    Matcher offers = COMMAND.matcher(text);
    List<String> commands = offers.results().map(offer -> offer.group(1)).toList();
    assertThat(commands).as(text).isNotEmpty();
    return Cli.run((Object[]) commands.get(0).split(" ")).exits(0);
  }

  private static List<Long> idsIn(Path folder) {
    return Reading.ids(new HadoopTables().load(folder.toString()));
  }

  @ParameterizedTest
  @CsvSource({
    "append, parquet$, missing",
    "append, parquet$, cut",
    "append, parquet$, zeroed",
    "delete, parquet$, missing",
    "delete, parquet$, cut",
    "append, m0.avro$, missing",
    "append, m0.avro$, cut",
    "append, snap-.*avro$, missing",
    "append, snap-.*avro$, cut",
    "append, json$, missing",
    "append, json$, cut",
    "three, parquet$, missing",
    "three, json$, cut"
  })
  void theOfferedCommandGivesTheNewestWholeVersion(String commits, String files, String fault)
      throws IOException {
    switch (commits) {
      case "delete" -> table.deleteByPosition(1);
      case "three" -> table.append(3).set("a", "b").append(4);
      default -> table.append(3);
    }
    Files.writeString(
        dir.resolve("old/db/t/metadata/version-hint.text"),
        Path.of(table.metadataFile()).getFileName().toString().replaceAll("\\D", ""));
    for (Path file : lateFiles(files)) {
      switch (fault) {
        case "missing" -> Files.delete(file);
        case "cut" -> Disk.shorten(file, 30);
        default -> Files.write(file, new byte[(int) Files.size(file)]);
      }
    }
    Path copy = restore();

    Cli.Run refused =
        Cli.run("repair", "-l", copy, "--level", fault.equals("zeroed") ? "rows" : "structure");

    refused.says(wholeName).says("would lose");
    takeOffer(refused);
    assertThat(idsIn(copy)).containsExactly(1L, 2L);
    String published =
        Cli.run("repair", "-l", copy, "--json").exits(0).table().path("target_metadata").asText();
    takeOffer(refused).says(published);
  }

  @Test
  void aWarehouseAndADryRunGetTheOfferWithTheLostSnapshot() throws IOException {
    long lost = table.append(3).table().currentSnapshot().snapshotId();
    Files.delete(lateFiles("parquet$").get(0));
    Path copy = restore();

    Cli.run("repair", "-l", copy, "--dry-run").says(wholeName);
    takeOffer(Cli.run("repair", "--warehouse", dir.resolve("copy")).says("snapshot " + lost));

    assertThat(idsIn(copy)).containsExactly(1L, 2L);
  }

  @Test
  void theCommandThatADryRunOffersRepairs() throws IOException {
    table.append(3);
    Files.delete(lateFiles("parquet$").get(0));
    Path copy = restore();

    takeOffer(Cli.run("repair", "-l", copy, "--dry-run"));

    assertThat(idsIn(copy)).containsExactly(1L, 2L);
  }

  @Test
  void aWarehouseGetsTheOfferForAnEmptyMetadataFile() throws IOException {
    Files.write(Path.of(table.append(3).metadataFile()), new byte[0]);
    Path copy = restore();

    takeOffer(Cli.run("repair", "--warehouse", dir.resolve("copy")));

    assertThat(idsIn(copy)).containsExactly(1L, 2L);
  }

  @Test
  void aBackupThatAlsoLacksOldHistoryIsOfferedOneSnapshot() throws IOException {
    Path expired = Disk.first(dir.resolve("old"), "snap-.*avro$");
    table.append(3);
    wholeFiles = Disk.find(dir.resolve("old"), "");
    table.append(4);
    Files.delete(lateFiles("parquet$").get(0));
    Files.delete(expired);
    Path copy = restore();

    takeOffer(Cli.run("repair", "-l", copy).says("--current-snapshot-only"));

    assertThat(idsIn(copy)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aHintThatIsOnlyBehindCostsNoCommit() throws IOException {
    table.append(3);
    Files.writeString(dir.resolve("old/db/t/metadata/version-hint.text"), "1");
    Path copy = restore();

    Cli.run("repair", "-l", copy).exits(0);

    assertThat(idsIn(copy)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aBackupThatWasRestoredToItsOwnPlaceGetsTheOfferToo() throws IOException {
    table.append(3);
    Files.delete(lateFiles("parquet$").get(0));

    Cli.Run refused = Cli.run("repair", "-l", table.location()).exits(1);

    takeOffer(refused.says("out of the folder")).says(wholeName);
  }
}
