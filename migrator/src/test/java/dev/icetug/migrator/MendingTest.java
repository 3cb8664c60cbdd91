package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.CatalogSpec;
import dev.icetug.migrator.proof.Revocation;
import dev.icetug.migrator.result.Change;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.testkit.TestViews;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code migrate} writes lost and damaged files of its own again, and only from a sound source. */
class MendingTest {
  private static final String DATA = "/data/";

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

  private static void harm(Path file, String how) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    FileTime time = Files.getLastModifiedTime(file);
    switch (how) {
      case "lost" -> Files.delete(file);
      case "empty" -> Files.write(file, new byte[0]);
      case "cut" -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
      default -> {
        Disk.flip(file, how.equals("garbled") ? 0 : bytes.length - 20);
        Files.setLastModifiedTime(file, time);
      }
    }
  }

  private Path file(String side, String regex) throws IOException {
    return Disk.first(dir.resolve(side + "/db"), regex);
  }

  private Verification verify(Level level) {
    VerifyOptions options = VerifyOptions.builder(lake.mappings()).level(level).build();
    return new FleetVerifyOperation(lake.operations())
        .run(FleetVerifyRequest.builder(Lake.all(), options).catalogs(lake.catalogs()).build())
        .tables()
        .get(0)
        .verification()
        .orElseThrow();
  }

  private static boolean saysMended(Lake.Run run) {
    return run.table().warnings().has(Warnings.Code.FILES_MENDED);
  }

  @ParameterizedTest
  @CsvSource({"2, lost", "2, cut", "3, empty", "3, garbled"})
  void everyFileOfAHadoopTableIsMendedByOneRun(int format, String how) throws IOException {
    TestTable table = TestTable.withEverything(dir.resolve("old/db/t"), format);
    TableQuery query = TableQuery.builder().location(table.location()).build();
    MoveSettings.Builder move =
        MoveSettings.builder(MappingSpec.to(dir + "/new/db/t"))
            .stateDir(dir + "/state")
            .recheck(true);
    lake.migrate(CatalogPair.NONE, query, move).succeeds();
    Path copy = dir.resolve("new/db/t");
    Map<String, ?> sound = Disk.contents(copy.resolve("metadata"));
    Map<String, ?> data = Disk.contents(copy.resolve("data"));
    for (Path file : Disk.find(copy, "^(data|metadata)/")) {
      harm(file, how);
    }

    Lake.Run run = lake.migrate(CatalogPair.NONE, query, move).succeeds();

    assertThat(run.table().change()).isEqualTo(Change.REPAIR);
    assertThat(saysMended(run)).isTrue();
    assertThat(Disk.contents(copy.resolve("metadata"))).isEqualTo(sound);
    assertThat(Disk.contents(copy.resolve("data"))).isEqualTo(data);
  }

  @ParameterizedTest
  @ValueSource(strings = {DATA, "-m0.avro", "snap-", "00000-.*json"})
  void theRunThatFindsDamageSavesAndMendsIt(String regex) throws IOException {
    lake.create("t").append(1, 2).append(3);
    lake.migrate().succeeds();
    Path file = file("new", regex);
    byte[] sound = Files.readAllBytes(file);
    harm(file, "garbled");
    byte[] damaged = Files.readAllBytes(file);

    assertThat(saysMended(lake.migrate(Flag.RECHECK).succeeds())).isTrue();

    assertThat(file).hasBinaryContent(sound);
    Path saved = Disk.first(dir.resolve("new/_icetug"), "_damaged/.*bytes");
    assertThat(saved).hasBinaryContent(damaged);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(saved)))
        .endsWith("------");
    assertThat(Disk.find(dir.resolve("new/_icetug"), "audit/tables/"))
        .anySatisfy(events -> assertThat(events).content().contains("mended", file.toString()));
  }

  @Test
  void aMendReadsOnlyTheFilesThatTheCheckNamed() throws IOException {
    lake.create("t").append(1).append(2).append(3);
    lake.migrate().succeeds();
    harm(file("new", DATA), "flipped");
    assertThat(verify(Level.BYTES).codes()).contains(FindingCode.BYTES_DIFFER);

    Verification check = lake.migrate().succeeds().table().verification().orElseThrow();

    assertThat(check.scope()).isEqualTo(Verification.Scope.WHOLE);
    assertThat(check.bytes().reused().files()).isEqualTo(2);
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {DATA, "-m0.avro", "00001-.*json"})
  void aFileWhoseBlockIsLostIsReplacedWithoutBeingSaved(String regex) throws IOException {
    lake.withFaultyStorage().create("t").append(1);
    lake.migrate().succeeds();
    String file = file("new", regex).toString();
    AtomicBoolean replaced = new AtomicBoolean();

    FaultyFileSystem.with(
            (call, path) -> {
              if (path.endsWith(file) && call.equals("rename")) {
                replaced.set(true);
              } else if (path.endsWith(file) && call.equals("read") && !replaced.get()) {
                throw new BlockMissingException(path, "Could not obtain block", 0);
              }
            },
            () -> lake.migrate(Flag.RECHECK))
        .succeeds();

    assertThat(replaced).isTrue();
  }

  @Test
  void aCatchUpMendsTheManifestListThatItBuildsOn() throws IOException {
    TestTable table = lake.create("t").append(1);
    lake.migrate().succeeds();
    harm(file("new", "snap-"), "cut");
    table.append(2);

    assertThat(saysMended(lake.migrate().succeeds())).isTrue();
    assertThat(verify(Level.ROWS).outcome()).isEqualTo(Verification.Outcome.PASS);
  }

  @ParameterizedTest
  @CsvSource({
    "lost, 0",
    "flipped, 0",
    "cut, 1",
    "lost, 5",
    "folder, 0",
    "folder, 5",
    "state, 0",
    "state, 1"
  })
  void theFileThatTheEntryPointsToIsMendedHoweverFarTheSourceHasGoneOn(String how, int commits)
      throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(0);
    lake.migrate().succeeds();
    Path pointer = Path.of(lake.atTarget("t").metadataFile());
    switch (how) {
      case "folder" -> Disk.remove(dir.resolve("new/db"));
      case "state" -> Disk.remove(dir.resolve("new"));
      default -> harm(pointer, how);
    }
    for (int id = 1; id <= commits; id++) {
      table.append(id).expire();
    }

    assertThat(saysMended(lake.migrate().succeeds())).isTrue();
    assertThat(lake.targetIds("t")).hasSize(commits + 1);
  }

  @ParameterizedTest
  @CsvSource({"lost, 0", "cut, 1", "folder, 4"})
  void theFileThatAServerWroteIsMended(String how, int commits) throws IOException {
    try (RestLake rest = new RestLake(Files.createDirectory(dir.resolve("rest")), true)) {
      TestTable table = rest.lake.create("t", Lake.CLEANUP).append(-1);
      rest.migrate().succeeds();
      table.set("a", "1").append(0);
      String published = rest.migrate().succeeds().table().targetMetadata().orElseThrow();
      Path served = Path.of(rest.lake.atTarget("t").metadataFile());
      assertThat(served.toString()).isNotEqualTo(published);
      if (how.equals("folder")) {
        Disk.remove(rest.lake.root.resolve("new/db"));
      } else {
        harm(served, how);
      }
      for (int id = 1; id <= commits; id++) {
        table.append(id);
      }

      assertThat(saysMended(rest.migrate().succeeds())).isTrue();
      assertThat(rest.lake.targetIds("t")).hasSize(commits + 2);
      table.append(100);
      assertThat(saysMended(rest.migrate().succeeds())).isFalse();
      assertThat(rest.lake.targetIds("t")).contains(100L);
    }
  }

  @Test
  void aServersEntryIsMendedAlsoWhenTheStateIsLostWithTheFolder() throws IOException {
    try (RestLake rest = new RestLake(Files.createDirectory(dir.resolve("rest")), true)) {
      rest.lake.create("t").append(1);
      rest.migrate().succeeds();
      Disk.remove(rest.lake.root.resolve("new"));

      rest.migrate().succeeds();
      assertThat(rest.lake.targetIds("t")).containsExactly(1L);
    }
  }

  @ParameterizedTest
  @CsvSource({"v2.metadata.json, lost", "v2.metadata.json, cut", "version-hint.text, garbled"})
  void theFilesOfAHadoopCatalogAreMended(String name, String how) throws IOException {
    String warehouse = dir + "/new";
    CatalogSpec hadoop =
        CatalogSpec.defined("new", Map.of("type", "hadoop", "warehouse", warehouse));
    CatalogPair catalogs =
        new CatalogPair(Optional.of(lake.spec("old")), Optional.of(hadoop), Map.of());
    TestTable table = lake.create("t").append(1);
    lake.migrate(catalogs, Lake.all(), lake.request()).succeeds();
    table.append(2);
    lake.migrate(catalogs, Lake.all(), lake.request()).succeeds();
    assertThat(saysMended(lake.migrate(catalogs, Lake.all(), lake.request()).succeeds())).isFalse();
    harm(file("new", "/" + name), how);

    assertThat(saysMended(lake.migrate(catalogs, Lake.all(), lake.request()).succeeds())).isTrue();
    try (HadoopCatalog reader = new HadoopCatalog(new Configuration(), warehouse)) {
      assertThat(Reading.ids(Reading.metadataFile(reader.loadTable(Lake.id("t")))))
          .containsExactly(1L, 2L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "lost", "cut"})
  void aTargetWithACommitOfItsOwnIsLeftAsItIs(String harmToThatCommit) throws IOException {
    lake.create("t").append(1);
    Path published = Path.of(lake.migrate().succeeds().table().targetMetadata().orElseThrow());
    Path own = Path.of(lake.atTarget("t").append(2).metadataFile());
    harm(published, "cut");
    if (!harmToThatCommit.equals("nothing")) {
      harm(own, harmToThatCommit);
    }
    Map<String, ?> before = Disk.contents(dir.resolve("new/db"));

    assertThat(lake.migrate().report().succeeded()).isFalse();
    assertThat(Disk.contents(dir.resolve("new/db"))).isEqualTo(before);
  }

  @Test
  void aFileThatIcetugDidNotPutThereIsAConflict() throws IOException {
    TestTable table = lake.create("t").append(1);
    lake.migrate().succeeds();
    Path foreign =
        Path.of(table.append(2).fileOf(2).location().replace(dir + "/old/", dir + "/new/"));
    Files.writeString(foreign, "somebody else's");

    lake.migrate().failsWith(ErrorCode.CONFLICT);
    lake.migrate().failsWith(ErrorCode.CONFLICT);
    assertThat(foreign).hasContent("somebody else's");
  }

  @Test
  void aCopyIsNotOverwrittenAfterItsCutover() throws IOException {
    String pointer = lake.create("t").append(1).metadataFile();
    lake.migrate(Flag.RETIRE_SOURCE).succeeds();
    lake.source.registerTable(Lake.id("t"), pointer);
    Files.writeString(file("new", DATA), "changed");

    for (int run = 0; run < 2; run++) {
      assertThat(lake.migrate(Flag.RECHECK).report().succeeded()).isFalse();
    }
    assertThat(file("new", DATA)).hasContent("changed");
  }

  @ParameterizedTest
  @CsvSource({"flipped, BYTES", "flipped, ROWS", "cut, BYTES"})
  void aDamagedSourceFileIsReportedAndItsGoodCopyKept(String how, Level level) throws IOException {
    lake.create("t").append(1, 2);
    lake.migrate().succeeds();
    byte[] sound = Files.readAllBytes(file("old", DATA));
    harm(file("old", DATA), how);

    assertThat(verify(level).codes()).containsOnly(FindingCode.SOURCE_UNREADABLE);
    assertThat(lake.migrate(Flag.OVERWRITE).report().succeeded()).isFalse();

    assertThat(file("new", DATA)).hasBinaryContent(sound);
    assertThat(lake.migrate().succeeds().table().verification()).as("the proof stands").isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"lost, BYTES", "garbled, BYTES", "lost, STRUCTURE"})
  void aCopyIsNotMendedFromADamagedSourceFile(String how, Level level) throws IOException {
    lake.create("t").append(1, 2);
    lake.migrate(lake.catalogs(), Lake.all(), lake.request().level(level)).succeeds();
    byte[] sound = Files.readAllBytes(file("old", DATA));
    Path copy = file("new", DATA);
    harm(file("old", DATA), "flipped");
    harm(copy, how);

    lake.migrate(Flag.RECHECK).failsWith(ErrorCode.DAMAGED_FILE);
    lake.migrate(Flag.OVERWRITE).failsWith(ErrorCode.DAMAGED_FILE);

    Files.write(file("old", DATA), sound);
    lake.migrate().succeeds();
    assertThat(copy).hasBinaryContent(sound);
  }

  @Test
  void aGoodDeleteFileIsNotReplacedByTheRewriteOfADamagedOne() throws IOException {
    TestTable table = lake.create("t").append(1, 2, 3);
    String data = table.fileOf(1).location();
    Path first =
        Path.of(table.positionDeletes(table.fileOf(1), List.of(Map.entry(data, 1L))).location());
    Path cited = Path.of(table.deleteByPosition(1).tasks().get(0).deletes().get(0).location());
    lake.migrate().succeeds();
    Files.write(cited, Files.readAllBytes(first));

    lake.migrate(Flag.RECHECK).failsWith(ErrorCode.DAMAGED_FILE);
    lake.migrate(Flag.OVERWRITE).failsWith(ErrorCode.DAMAGED_FILE);

    assertThat(lake.targetIds("t")).containsExactly(2L, 3L);
  }

  @Test
  void aLostDeleteFileIsNotMendedFromOneThatDeletesOtherRows() throws IOException {
    TestTable table = lake.create("t").append(1, 2, 3);
    String data = table.fileOf(1).location();
    Path other =
        Path.of(table.positionDeletes(table.fileOf(1), List.of(Map.entry(data, 1L))).location());
    Path cited = Path.of(table.deleteByPosition(1).tasks().get(0).deletes().get(0).location());
    lake.migrate().succeeds();
    byte[] sound = Files.readAllBytes(cited);
    Files.write(cited, Files.readAllBytes(other));
    Files.delete(file("new", cited.getFileName().toString()));

    lake.migrate(Flag.RECHECK).failsWith(ErrorCode.DAMAGED_FILE);

    Files.write(cited, sound);
    lake.migrate().succeeds();
    assertThat(lake.targetIds("t")).containsExactly(2L, 3L);
  }

  @Test
  void anOlderMetadataFileThatChangedAtTheSourceKeepsItsCopyAndStopsNoMend() throws IOException {
    lake.create("t").append(1);
    lake.migrate().succeeds();
    Path older = file("old", "00000-.*json");
    byte[] sound = Files.readAllBytes(file("new", "00000-.*json"));
    Files.writeString(older, Files.readString(older).replace("region", "regiom"));
    harm(file("new", DATA), "lost");

    assertThat(saysMended(lake.migrate(Flag.RECHECK).succeeds())).isTrue();
    assertThat(file("new", "00000-.*json")).hasBinaryContent(sound);
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "v"})
  void aTargetFolderThatHasBecomeTheSourcesIsNotMended(String name) throws IOException {
    lake.create("t").append(1);
    new TestViews(lake.source).builder("db.v", dir + "/old/db/v", "SELECT 0").create();
    lake.migrate().succeeds();
    Disk.remove(dir.resolve("new/db/" + name));
    Files.createSymbolicLink(dir.resolve("new/db/" + name), dir.resolve("old/db/" + name));
    Map<String, ByteBuffer> before = Disk.contents(dir.resolve("old"));

    lake.migrate();
    lake.migrate(Flag.OVERWRITE);

    assertThat(Disk.contents(dir.resolve("old"))).containsAllEntriesOf(before);
  }

  @Test
  void aNamedFileIsWrittenAgainAlthoughItMeansTheSame() throws IOException {
    lake.create("t").append(1).append(2);
    lake.migrate().succeeds();
    Path older = file("new", "00001-.*json");
    String sound = Files.readString(older);
    Files.writeString(older, sound.replace("00000-", "00009-"));
    Findings findings = new Findings();
    findings.target(FindingCode.BYTES_DIFFER, older.toString(), "its bytes differ");
    StateSearch states = new StateSearch(StoragePair.local(), lake.mappings(), Optional.empty());
    Revocation.onDamage(
        states, Storage.local(), lake.atTarget("t").metadataFile(), findings.groups());

    lake.migrate().succeeds();
    assertThat(older).hasContent(sound);
  }

  @Test
  void aTableThatSomebodyCreatedInPlaceOfTheCopyIsLeftAsItIs() throws IOException {
    TestTable table = TestTable.create(dir.resolve("old/db/t"), 2).append(1).append(2);
    TableQuery query = TableQuery.builder().location(table.location()).build();
    Path copy = dir.resolve("new/db/t");
    MoveSettings.Builder move =
        MoveSettings.builder(MappingSpec.to(copy.toString())).stateDir(dir + "/state");
    lake.migrate(CatalogPair.NONE, query, move).succeeds();
    Disk.remove(copy);
    TestTable.create(copy, 2).append(7);
    Map<String, ByteBuffer> before = Disk.contents(copy);

    lake.migrate(CatalogPair.NONE, query, move).failsWith(ErrorCode.DIFFERENT_TABLE);
    assertThat(Disk.contents(copy)).isEqualTo(before);
  }

  @Test
  void statisticsThatTheSourceLosesStopNothing() throws IOException {
    TestTable table = lake.create("t").append(1).addStatistics();
    lake.migrate().succeeds();
    Files.delete(Path.of(table.table().statisticsFiles().get(0).path()));

    assertThat(verify(Level.ROWS).outcome()).isEqualTo(Verification.Outcome.PASS);
    harm(file("new", DATA), "lost");
    assertThat(saysMended(lake.migrate(Flag.RECHECK).succeeds())).isTrue();
    table.append(2);
    lake.migrate().succeeds();
    OldStorage old = new OldStorage(lake);
    old.cutOver();
    old.assertSafe();
    assertThat(Path.of(lake.atTarget("t").table().statisticsFiles().get(0).path())).exists();
  }
}
