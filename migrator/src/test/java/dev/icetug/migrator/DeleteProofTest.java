package dev.icetug.migrator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Position delete files and vectors are read once, for as long as their versions stay. */
class DeleteProofTest {
  @TempDir Path dir;
  private Lake lake;
  private TestTable table;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private void create(int format) {
    table = lake.create("t", Map.of("format-version", "" + format)).append(1, 2, 3).append(4, 5);
    table.deleteByPosition(1, 4).deleteByPosition(2);
  }

  private Verification passes(MoveSettings.Builder request) {
    return lake.migrate(lake.catalogs(), Lake.all(), request)
        .succeeds()
        .table()
        .verification()
        .orElseThrow();
  }

  private Verification.Outcome verify() {
    VerifyOptions options = VerifyOptions.builder(lake.mappings()).level(Level.BYTES).build();
    return new FleetVerifyOperation(lake.operations())
        .run(FleetVerifyRequest.builder(Lake.all(), options).catalogs(lake.catalogs()).build())
        .outcome();
  }

  private List<Path> dataAndDeletes() throws IOException {
    return Disk.find(dir, "/db/t/data/");
  }

  private static Set<Path> openedBy(Supplier<?> command) {
    Set<Path> opened = ConcurrentHashMap.newKeySet();
    FaultyFileSystem.with(
        (call, path) -> {
          if (call.equals("open")) {
            opened.add(Path.of(path));
          }
        },
        command);
    return opened;
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void onlyVerifyAndRereadOpenAProvenDelete(int format) throws IOException {
    create(format);
    lake.withFoldersOn(DecayTest.KeepingChecksums.class, "old", "new");
    passes(lake.request());
    List<Path> files = dataAndDeletes();

    assertThat(openedBy(() -> passes(lake.request().verify(Level.BYTES))))
        .doesNotContainAnyElementsOf(files);
    assertThat(openedBy(this::verify)).containsAll(files);
    assertThat(openedBy(() -> passes(lake.request().verify(Level.BYTES).reread(true))))
        .containsAll(files);
    assertThat(openedBy(() -> passes(lake.request(Flag.RETIRE_SOURCE))))
        .doesNotContainAnyElementsOf(files);
  }

  @Test
  void aCatchUpOpensNoDeleteOfARewrittenManifest() throws IOException {
    table = lake.create("t", Map.of("format-version", "3")).append(1, 2, 3).append(4, 5);
    table.deleteByPosition(1, 4);
    lake.withFoldersOn(DecayTest.KeepingChecksums.class, "old", "new");
    passes(lake.request());
    List<Path> files = dataAndDeletes();
    table.deleteByPosition(3).rewriteManifests();

    assertThat(openedBy(() -> passes(lake.request()))).doesNotContainAnyElementsOf(files);
  }

  @ParameterizedTest
  @CsvSource({"2, old", "2, new", "3, old", "3, new"})
  void aChangedDeleteIsMendedAtTheTargetAndStopsTheCutoverAtTheSource(int format, String side)
      throws IOException {
    create(format);
    passes(lake.request());
    String name = table.tasks().get(0).deletes().get(0).location();
    Path file = Path.of(name.replace(dir + "/old", dir + "/" + side));
    FileTime time = Files.getLastModifiedTime(file);
    Files.write(file, new byte[(int) Files.size(file)]);
    Files.setLastModifiedTime(file, time);

    boolean mendable = side.equals("new");
    assertThat(lake.migrate(Flag.RETIRE_SOURCE).report().succeeded()).isEqualTo(mendable);
    assertThat(Lake.names(lake.source)).hasSize(mendable ? 0 : 1);
    assertThat(lake.targetIds("t")).containsExactly(3L, 5L);
  }

  @Test
  void decayThatVerifyHasFoundIsNotPassedByTheProof() throws IOException {
    create(3);
    lake.withFoldersOn(DecayTest.KeepingChecksums.class, "old", "new");
    passes(lake.request());
    Path file = Disk.first(dir.resolve("new/db"), "puffin$");
    FileTime time = Files.getLastModifiedTime(file);
    String sound = Files.readString(file, ISO_8859_1);
    Files.writeString(file, sound.replace("cardinality", "cardinalitx"), ISO_8859_1);
    Files.setLastModifiedTime(file, time);
    passes(lake.request().verify(Level.BYTES));

    assertThat(verify()).isEqualTo(Verification.Outcome.FAIL);
    lake.migrate(Flag.RETIRE_SOURCE).succeeds();
    assertThat(Files.readString(file, ISO_8859_1)).isEqualTo(sound);
  }

  @Test
  void provenDeletesShowTheFlawsThatReadingShowed() {
    table = lake.create("t", Map.of("format-version", "2")).append(1, 2, 3);
    DataFile data = table.fileOf(1);
    List<Map.Entry<String, Long>> unsorted =
        List.of(Map.entry(data.location(), 2L), Map.entry(data.location(), 0L));
    table.table().newRowDelta().addDeletes(table.positionDeletes(data, unsorted)).commit();

    Set<String> read = flawsIn(passes(lake.request()));

    assertThat(read).isNotEmpty();
    assertThat(flawsIn(passes(lake.request().verify(Level.BYTES)))).isEqualTo(read);
  }

  private static Set<String> flawsIn(Verification check) {
    return check.findings().stream()
        .filter(group -> group.key() == FindingCode.SOURCE_FLAW)
        .flatMap(group -> group.samples().stream())
        .map(finding -> finding.location() + finding.message())
        .collect(Collectors.toSet());
  }
}
