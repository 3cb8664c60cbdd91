package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.job.JobOptions;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.claims.FileClass;
import dev.icetug.migrator.fleet.FleetVerdict;
import dev.icetug.migrator.proof.CopiedProof;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.service.VerifyOperation;
import dev.icetug.migrator.service.VerifyRequest;
import dev.icetug.migrator.state.StateSearch;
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
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.util.DataChecksum;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage that changes no version, and stores that give none. */
class DecayTest {
  private static final JobOptions JOB = new JobOptions(1, Optional.empty());
  @TempDir Path dir;
  private final Storage storage = Storage.local();
  private Lake lake;
  private TestTable table;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
    table = lake.create("t").append(1, 2);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private Path dataFile(String side) throws IOException {
    return Disk.first(dir.resolve(side + "/db"), "/data/");
  }

  /** A disk cannot be made to decay, so the file is changed and its proof given the new version. */
  private void decay(String side) throws IOException {
    String copy = dataFile("new").toString();
    Checksum sound = Contents.digest(storage, copy, Checksum.CRC32C);
    Disk.flip(dataFile(side), (int) Files.size(dataFile(side)) - 20);
    TableIdentity identity = TableIdentity.read(storage, lake.atTarget("t").metadataFile());
    StateSearch states = new StateSearch(StoragePair.local(), lake.mappings(), Optional.empty());
    CopiedProof proof =
        Proof.of(states.historyOf(identity)).orElseThrow().copiedFiles(storage, new Warnings());
    proof.add(
        new ProvenFile(
            copy, Files.size(dataFile("new")), Optional.of(sound), version("old"), version("new")));
    proof.flush();
  }

  private Optional<FileVersion> version(String side) throws IOException {
    String file = dataFile(side).toString();
    return storage.version(file, storage.file(file).orElseThrow());
  }

  private void verifyFails() {
    VerifyOptions options = VerifyOptions.builder(lake.mappings()).level(Level.BYTES).build();
    VerifyRequest request =
        VerifyRequest.builder(options)
            .source(table.metadataFile())
            .target(lake.atTarget("t").metadataFile())
            .build();
    assertThat(new VerifyOperation(lake.operations()).run(request).codes())
        .contains(FindingCode.BYTES_DIFFER);
  }

  private void lose(String regex) throws IOException {
    for (Path file : Disk.find(dir.resolve("new/_icetug"), regex)) {
      Files.delete(file);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "seal.json", "passes.json", "_icetug/tables/"})
  void decayThatVerifyHasFoundIsNotPassedByTheProof(String lost) throws IOException {
    lake.migrate().succeeds();
    decay("new");
    verifyFails();
    lose(lost);

    lake.migrate(Flag.RETIRE_SOURCE).succeeds();
    assertThat(dataFile("new")).hasSameBinaryContentAs(dataFile("old"));
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void aProofThatVerifyCouldNotFindIsGivenUp() throws IOException {
    lake.migrate().succeeds();
    decay("new");
    lose("_icetug/tables/");
    verifyFails();

    lake.migrate(Flag.RETIRE_SOURCE).succeeds();
    assertThat(dataFile("new")).hasSameBinaryContentAs(dataFile("old"));
  }

  @Test
  void decommissionFindsDecayOfTheCopyAndRemembersIt() throws IOException {
    OldStorage old = new OldStorage(lake);
    old.cutOver();
    decay("new");

    old.assertBlocked(FileClass.UNMOVED, "db.t");
    lose("/audit/.*json|/proof/.*json");
    old.assertBlocked(old.request().recheck(Level.STRUCTURE), FileClass.UNMOVED);
  }

  @Test
  void decommissionReadsTheSourceOnlyIfItsVersionHasChanged() throws IOException {
    OldStorage old = new OldStorage(lake);
    old.cutOver();
    decay("old");
    old.assertSafe();

    Disk.flip(dataFile("old"), 10);
    old.assertBlocked(FileClass.UNMOVED, "db.t");
  }

  /** Like HDFS and S3, it answers with the checksum that it took when it first saw a file. */
  public static final class KeepingChecksums extends FilterFileSystem {
    private static final Map<String, Integer> KEPT = new ConcurrentHashMap<>();

    public KeepingChecksums() {
      super(new FaultyFileSystem());
    }

    @Override
    public FileChecksum getFileChecksum(org.apache.hadoop.fs.Path path) throws IOException {
      String file = path.toUri().getPath();
      CRC32C crc = new CRC32C();
      crc.update(Files.readAllBytes(Path.of(file)));
      KEPT.putIfAbsent(file, (int) crc.getValue());
      return new CompositeCrcFileChecksum(KEPT.get(file), DataChecksum.Type.CRC32C, 512);
    }
  }

  @Test
  void decommissionReadsACopyThatHasNoProofAlthoughTheStoresAgree() throws IOException {
    OldStorage old = new OldStorage(lake.withFoldersOn(KeepingChecksums.class, "old", "new"));
    old.cutOver();
    lose("[.]proof$");
    old.assertSafe();
    lose("[.]proof$");
    Disk.flip(dataFile("new"), (int) Files.size(dataFile("new")) - 20);

    old.assertBlocked(FileClass.UNMOVED, "db.t");
  }

  /** The file keeps its time, so on {@link KeepingChecksums} its version and checksum stay. */
  private void decayUnseenByTheStore() throws IOException {
    Path file = dataFile("new");
    FileTime time = Files.getLastModifiedTime(file);
    Disk.flip(file, (int) Files.size(file) - 20);
    Files.setLastModifiedTime(file, time);
  }

  private void moveBetweenStoresThatKeepChecksums() {
    lake.withFoldersOn(KeepingChecksums.class, "old", "new").migrate().succeeds();
    Lake.Run again = lake.migrate(lake.catalogs(), Lake.all(), lake.request().verify(Level.BYTES));
    assertThat(again.table().verification().orElseThrow().bytes().reused().files()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void verifyReadsTheCopyAlthoughTheStoresAgree(boolean withState) throws IOException {
    moveBetweenStoresThatKeepChecksums();
    decayUnseenByTheStore();
    if (!withState) {
      lake.loseState();
    }

    verifyFails();
  }

  @Test
  void aJobReadsTheCopyAlthoughTheStoresAgree() throws IOException {
    moveBetweenStoresThatKeepChecksums();
    VerifyOptions options =
        VerifyOptions.builder(lake.mappings()).level(Level.BYTES).job(JOB).build();
    decayUnseenByTheStore();

    FleetVerdict verdict =
        new FleetVerifyOperation(lake.operations())
            .run(FleetVerifyRequest.builder(Lake.all(), options).catalogs(lake.catalogs()).build());

    assertThat(verdict.outcome()).isEqualTo(Verification.Outcome.FAIL);
  }

  @Test
  void rereadFindsAndMendsWhatTheStoresCannotSee() throws IOException {
    moveBetweenStoresThatKeepChecksums();
    decayUnseenByTheStore();

    lake.migrate(lake.catalogs(), Lake.all(), lake.request().reread(true)).succeeds();
    assertThat(dataFile("new")).hasSameBinaryContentAs(dataFile("old"));
  }

  @Test
  void aStoreWithoutVersionsIsComparedAgain() {
    lake.withFaultyStorage().migrate().succeeds();

    Lake.Run cutover = lake.migrate(Flag.RETIRE_SOURCE).succeeds();

    assertThat(cutover.table().verification().orElseThrow().bytes().reused().files()).isZero();
  }
}
