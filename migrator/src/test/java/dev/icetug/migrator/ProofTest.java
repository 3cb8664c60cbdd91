package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.service.CheckOperation;
import dev.icetug.migrator.service.CheckRequest;
import dev.icetug.migrator.service.RegisterOperation;
import dev.icetug.migrator.service.RegisterRequest;
import dev.icetug.migrator.service.VerifyOperation;
import dev.icetug.migrator.service.VerifyRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.findings.Verification.Outcome;
import dev.icetug.verifier.options.Equivalence;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a move relies on what earlier runs have proven, and when it must not. */
class ProofTest {
  @TempDir Path dir;
  private Lake lake;
  private TestTable table;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
    table = lake.create("t", Map.of("format-version", "2")).append(1, 2).append(3, 4);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private Lake.Run run(MoveSettings.Builder request) {
    return lake.migrate(lake.catalogs(), Lake.all(), request);
  }

  private Verification passes(MoveSettings.Builder request) {
    return run(request).succeeds().table().verification().orElseThrow();
  }

  private Verification verify(Level level, double sample, String copy) {
    VerifyOptions options =
        VerifyOptions.builder(lake.mappings()).level(level).sample(sample).build();
    String source = copy.replace(dir + "/new", dir + "/old");
    return new VerifyOperation(lake.operations())
        .run(VerifyRequest.builder(options).source(source).target(copy).build());
  }

  private Verification verify(Level level) {
    return verify(level, 1, lake.atTarget("t").metadataFile());
  }

  private List<Path> dataFiles(String side) throws IOException {
    return Disk.find(dir.resolve(side + "/db"), "/data/");
  }

  private List<Path> proofFiles(String ending) throws IOException {
    return Disk.find(dir.resolve("new"), "/proof/.*" + ending + "$");
  }

  private static void damageKeepingTheTime(Path file) throws IOException {
    FileTime time = Files.getLastModifiedTime(file);
    Disk.flip(file, (int) Files.size(file) - 20);
    Files.setLastModifiedTime(file, time);
  }

  private void assertNotRetired() {
    assertThat(lake.migrate(Flag.RETIRE_SOURCE).report().succeeded()).isFalse();
    assertThat(Lake.names(lake.source)).containsExactly("t");
  }

  @Test
  void eachFileIsProvenOnceByItsCopy() {
    Verification first = passes(lake.request());
    table.append(5);
    Verification last = passes(lake.request(Flag.RETIRE_SOURCE));

    assertThat(first.bytes().reused().copiedFiles()).isEqualTo(2);
    assertThat(first.bytes().filesRead()).isZero();
    assertThat(last.scope()).isEqualTo(Verification.Scope.WHOLE);
    assertThat(last.bytes().files()).isEqualTo(3);
    assertThat(last.bytes().reused().files()).isEqualTo(2);
    assertThat(last.bytes().reused().oldest()).isPresent();
    assertThat(last.bytes().filesRead()).isZero();
  }

  @Test
  void provenRowsAreNotDecodedAgainAndKeepTheirDigests() {
    table.deleteByPosition(1).deleteByEquality(List.of("id"), 3);
    passes(lake.request().verify(Level.ROWS));
    table.append(5);

    Verification catchUp = passes(lake.request().level(Level.ROWS));
    Verification whole = passes(lake.request().verify(Level.ROWS));

    assertThat(catchUp.rows().filesRead()).isEqualTo(1);
    assertThat(whole.decoded().files()).isZero();
    assertThat(whole.target().rows()).hasValue(3);
    assertThat(whole.rowChecks()).isEqualTo(verify(Level.ROWS).rowChecks());
  }

  @Test
  void aCatchUpOpensNoOlderDataOrDeleteFile() throws IOException {
    table.deleteByPosition(1);
    lake.withFaultyFolders("old", "new");
    passes(lake.request());
    List<Path> older = new ArrayList<>(dataFiles("old"));
    older.addAll(dataFiles("new"));
    table.append(5).deleteByPosition(5);
    List<Path> opened = new ArrayList<>();

    FaultyFileSystem.with(
        (call, path) -> {
          if (call.equals("open")) {
            opened.add(Path.of(path));
          }
        },
        () -> passes(lake.request()));

    assertThat(older).hasSize(6);
    assertThat(opened).isNotEmpty().doesNotContainAnyElementsOf(older);
  }

  @Test
  void rowsAreReadAgainUnderNewDeletesAndProvenBytesProveNoRows() {
    passes(lake.request());
    assertThat(passes(lake.request().verify(Level.ROWS)).rows().filesRead()).isEqualTo(2);
    table.deleteByPosition(1);

    Verification after = passes(lake.request().verify(Level.ROWS));

    assertThat(after.target().rows()).hasValue(3);
    assertThat(after.rowChecks()).isEqualTo(verify(Level.ROWS).rowChecks());
  }

  @Test
  void rereadAndVerifyUseNoProofAndVerifyRenewsIt() throws IOException {
    passes(lake.request());
    assertThat(passes(lake.request().reread(true)).bytes().filesRead()).isEqualTo(2);
    for (Path segment : proofFiles("proof")) {
      Files.delete(segment);
    }

    assertThat(verify(Level.BYTES).bytes().filesRead()).isEqualTo(2);
    assertThat(verify(Level.BYTES).bytes().filesRead()).isEqualTo(2);
    assertThat(passes(lake.request(Flag.RETIRE_SOURCE)).bytes().filesRead()).isZero();
  }

  private void assertMendedBy(MoveSettings.Builder request, String when) throws IOException {
    assertThat(run(request).succeeds().warningCodes())
        .as(when)
        .contains(Warnings.Code.FILES_MENDED);
    assertThat(Disk.contents(dir.resolve("new/db/t/data")))
        .as(when)
        .isEqualTo(Disk.contents(dir.resolve("old/db/t/data")));
  }

  @Test
  void aSourceFileThatChangedIsComparedAgain() throws IOException {
    passes(lake.request());
    damageKeepingTheTime(dataFiles("old").get(0));

    assertNotRetired();
  }

  @Test
  void aCopyThatChangedIsComparedAgain() throws IOException {
    passes(lake.request());
    damageKeepingTheTime(dataFiles("new").get(0));

    assertMendedBy(lake.request(Flag.RETIRE_SOURCE), "at the cutover");
  }

  @Test
  void swappedFilesHaveNoProof() throws IOException {
    passes(lake.request());
    List<Path> files = dataFiles("new");
    Path aside = Files.move(files.get(0), dir.resolve("aside"));
    Files.move(files.get(1), files.get(0));
    Files.move(aside, files.get(1));

    assertMendedBy(lake.request(Flag.RETIRE_SOURCE), "at the cutover");
  }

  @Test
  void aTargetThatWasRestoredWithItsStateIsComparedAgain() throws IOException {
    passes(lake.request());
    Files.move(dir.resolve("new"), dir.resolve("backup"));
    Disk.copy(dir.resolve("backup"), dir.resolve("new"));

    assertThat(passes(lake.request(Flag.RETIRE_SOURCE)).bytes().filesRead()).isEqualTo(2);
  }

  @Test
  void aFileThatWasAdoptedByItsSizeHasNoProof() throws IOException {
    Disk.copy(dir.resolve("old/db/t/data"), dir.resolve("new/db/t/data"));
    damageKeepingTheTime(dataFiles("new").get(0));
    run(lake.request(Flag.TRUST_SIZES).level(Level.STRUCTURE)).succeeds();

    assertNotRetired();
  }

  @Test
  void aCutSegmentCostsOnlyReading() throws IOException {
    passes(lake.request());
    Disk.shorten(proofFiles("proof").get(0), 30);

    Lake.Run again = run(lake.request().verify(Level.BYTES)).succeeds();

    assertThat(again.table().verification().orElseThrow().bytes().filesRead()).isEqualTo(2);
    assertThat(again.warningCodes()).contains(Warnings.Code.RECORD_DAMAGED);
    assertThat(run(lake.request().verify(Level.BYTES)).warningCodes())
        .doesNotContain(Warnings.Code.RECORD_DAMAGED);
  }

  @Test
  void theProofGainsNoFileWithACommit() throws IOException {
    passes(lake.request());
    for (int id = 5; id < 9; id++) {
      table.append(id);
      passes(lake.request());
    }

    assertThat(proofFiles("")).hasSize(4);
    assertThat(passes(lake.request().verify(Level.BYTES)).bytes().reused().files()).isEqualTo(6);
  }

  @Test
  void noLostFileOfTheStateAndNoCheaperPassHidesAFailure() throws IOException {
    String older = lake.migrate().succeeds().table().targetMetadata().orElseThrow();
    List<Path> before = dataFiles("new");
    table.append(5);
    passes(lake.request());
    Path newest =
        dataFiles("new").stream().filter(file -> !before.contains(file)).findFirst().orElseThrow();
    damageKeepingTheTime(newest);
    byte[] damaged = Files.readAllBytes(newest);
    assertThat(verify(Level.BYTES).codes()).contains(FindingCode.BYTES_DIFFER);
    assertThat(verify(Level.STRUCTURE).outcome()).isEqualTo(Outcome.PASS);
    verify(Level.BYTES, 1, older);
    Path state = dir.resolve("new/_icetug");
    Disk.copy(state, dir.resolve("saved"));

    for (String lost : List.of("nothing", "seal.json", "passes.json", "/audit/", "/tables/t")) {
      Disk.remove(state);
      Disk.copy(dir.resolve("saved"), state);
      for (Path file : Disk.find(state, lost)) {
        Files.delete(file);
      }
      Files.write(newest, damaged);
      assertMendedBy(lake.request().level(Level.STRUCTURE), "without " + lost);
    }
  }

  @Test
  void aMissingFileThatCheckFoundIsCopiedAgainAndTheRestKeepsItsProof() throws IOException {
    passes(lake.request());
    Files.delete(dataFiles("new").get(0));
    new CheckOperation(lake.operations())
        .run(CheckRequest.builder(Lake.all()).catalogs(lake.catalogs()).build());

    Verification mended = passes(lake.request().level(Level.STRUCTURE));

    assertThat(mended.options().level()).isEqualTo(Level.BYTES);
    assertThat(mended.bytes().reused().files()).isEqualTo(1);
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L, 4L);
    assertThat(lake.migrate().succeeds().table().verification()).isEmpty();
  }

  @Test
  void aCopyThatIsOnlyBehindKeepsItsProof() {
    passes(lake.request());
    String copy = lake.atTarget("t").metadataFile();
    VerifyOptions options = VerifyOptions.builder(lake.mappings()).level(Level.BYTES).build();
    VerifyRequest request =
        VerifyRequest.builder(options).source(table.append(5).metadataFile()).target(copy).build();

    assertThat(new VerifyOperation(lake.operations()).run(request).outcome())
        .isEqualTo(Outcome.FAIL);
    assertThat(passes(lake.request()).scope()).isEqualTo(Verification.Scope.NEW);
  }

  @Test
  void registerRefusesARevokedCopyUntilItIsMended() throws IOException {
    String copy =
        lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request())
            .succeeds()
            .table()
            .targetMetadata()
            .orElseThrow();
    Path file = dataFiles("new").get(0);
    byte[] sound = Files.readAllBytes(file);
    damageKeepingTheTime(file);
    verify(Level.BYTES, 1, copy);
    CatalogPair target = new CatalogPair(Optional.empty(), lake.catalogs().target(), Map.of());
    RegisterRequest.Builder request = RegisterRequest.builder(target, Lake.id("t"), copy);

    assertThatThrownBy(() -> new RegisterOperation(lake.operations()).run(request.build()))
        .isInstanceOfSatisfying(
            IcetugException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DAMAGED_TARGET));

    Files.write(file, sound);
    request.source(table.metadataFile()).equivalence(Equivalence.of(lake.mappings()));
    assertThat(new RegisterOperation(lake.operations()).run(request.build()).changed()).isTrue();
  }

  @Test
  void aCheckThatCannotRevokeFails() throws IOException {
    passes(lake.request());
    damageKeepingTheTime(dataFiles("new").get(0));
    Path seal = proofFiles("seal.json").get(0);
    String copy = lake.atTarget("t").metadataFile();
    lake.withFaultyStorage();

    assertThatThrownBy(
            () ->
                FaultyFileSystem.with(
                    (call, path) -> {
                      if (call.equals("create") && path.startsWith(seal.getParent().toString())) {
                        throw new IOException("read-only");
                      }
                    },
                    () -> verify(Level.BYTES, 1, copy)))
        .isInstanceOfSatisfying(
            IcetugException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DAMAGED_TARGET));
  }
}
