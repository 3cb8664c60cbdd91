package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.FolderSearch;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.VersionWatch;
import dev.icetug.core.storage.hadoop.StoreSettings;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. Each real store has a subclass. */
abstract class StorageContract {
  private Storage storage;
  private String folder;

  abstract Map<String, String> settings() throws IOException;

  abstract String root() throws IOException;

  @BeforeEach
  void connect() throws IOException {
    storage = new Storage(StoreSettings.NONE.with(settings()), List.of());
    folder = root() + "/contract-" + UUID.randomUUID();
  }

  @AfterEach
  void disconnect() {
    storage.close();
  }

  private static byte[] bytes(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000, 17 << 20})
  void readsBackWhatWasWrittenWholeAndInRanges(int size) throws IOException {
    byte[] content = bytes(size);
    FileInfo written = storage.write(folder + "/a/f", content, WriteMode.CREATE);

    assertThat(storage.file(folder + "/a/f").orElseThrow()).isEqualTo(written);
    assertThat(Arrays.equals(storage.read(folder + "/a/f"), content)).isTrue();
    try (SeekableInput in = storage.open(folder + "/a/f")) {
      for (int start : List.of(size * 9 / 10, size / 10, size / 2)) {
        assertThat(in.readRange(start, size / 1000))
            .isEqualTo(Arrays.copyOfRange(content, start, start + size / 1000));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 9 << 20})
  void aVersionIsTheSameFromEveryCallAndChangesWithTheContent(int size) throws IOException {
    String file = folder + "/f";
    byte[] content = bytes(size);
    Optional<FileVersion> vouched;
    try (PendingFile out = storage.create(file, WriteMode.CREATE)) {
      out.write(content);
      out.commit();
      vouched = out.vouchedVersion();
    }
    VersionWatch watch = new VersionWatch(storage, file);
    watch.open().close();
    Optional<FileVersion> read = watch.end().version();

    assertThat(read)
        .isPresent()
        .isEqualTo(storage.version(file, storage.file(file).orElseThrow()))
        .isEqualTo(storage.version(file, storage.list(folder).get(0)));
    assertThat(vouched).isEqualTo(storage.isLocal(file) ? Optional.empty() : read);

    content[0]++;
    assertThat(storage.version(file, storage.write(file, content, WriteMode.REPLACE)))
        .isPresent()
        .isNotEqualTo(read);
  }

  @Test
  void findsNamesByTheirBeginningAndStopsAListingAtALimit() {
    FolderSearch search = new FolderSearch(storage, folder);
    assertThat(search.namesIfFewerThan(1)).contains(List.of());
    assertThat(search.namesStartingWith(List.of("v1."))).isEmpty();
    List<String> names = List.of("00001-a", "00002-a", "00002-b", "v1.json", "v10.json");
    names.forEach(name -> storage.write(folder + "/" + name, bytes(1), WriteMode.CREATE));

    assertThat(search.namesIfFewerThan(6)).contains(names);
    assertThat(search.namesIfFewerThan(5)).isEmpty();
    assertThat(search.namesStartingWith(List.of("00002-", "v1.", "v2.", "00001-a")))
        .containsExactlyInAnyOrder("00001-a", "00002-a", "00002-b", "v1.json");
  }

  @Test
  void aFileAppearsOnlyOnCommitAndNeverInPlaceOfAnother() throws IOException {
    String file = folder + "/f";
    try (PendingFile abandoned = storage.create(file, WriteMode.CREATE)) {
      abandoned.write(bytes(9 << 20));
      assertThat(storage.stat(file)).isEmpty();
    }
    assertThat(storage.list(folder)).isEmpty();

    storage.write(file, bytes(5), WriteMode.CREATE);
    assertThatThrownBy(() -> storage.write(file, bytes(6), WriteMode.CREATE))
        .hasMessageContaining("already exists");
    assertThat(storage.read(file)).isEqualTo(bytes(5));
    storage.write(file, bytes(7), WriteMode.REPLACE);
    assertThat(storage.read(file)).isEqualTo(bytes(7));
  }

  @Test
  void keepsOddNamesAndListsDirectChildren() {
    List<String> names = List.of("a b,c", "p%20q%", "x=1+2#?*[", "é表");
    names.forEach(name -> storage.write(folder + "/" + name, bytes(3), WriteMode.CREATE));
    storage.write(folder + "/inner/deep/f", bytes(3), WriteMode.CREATE);

    assertThat(storage.list(folder))
        .filteredOn(child -> !child.folder())
        .extracting(FileInfo::name)
        .isEqualTo(names);
    assertThat(storage.list(folder))
        .filteredOn(FileInfo::folder)
        .extracting(FileInfo::name)
        .containsExactly("inner");
    assertThat(names)
        .allSatisfy(name -> assertThat(storage.read(folder + "/" + name)).isEqualTo(bytes(3)));
  }

  @Test
  void onlyAMissingFileIsMissingAndDeletingSparesAFolderWithFiles() {
    storage.write(folder + "/inner/f", bytes(3), WriteMode.CREATE);
    storage.delete(folder + "/inner");
    assertThat(storage.file(folder + "/inner/f")).isPresent();
    assertThat(storage.file(folder + "/inner")).isEmpty();

    storage.delete(folder + "/inner/f");
    storage.delete(folder + "/inner/f");

    assertThat(storage.list(folder + "/none")).isEmpty();
    assertThatThrownBy(() -> storage.open(folder + "/inner/f"))
        .isInstanceOfSatisfying(
            IcetugException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.MISSING_FILE));
  }

  @Test
  void aFileThatIsReplacedIsNeverAbsent() {
    String file = folder + "/hint";
    storage.write(file, bytes(1), WriteMode.CREATE);

    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int size = 2; size <= 12; size++) {
                storage.write(file, bytes(size), WriteMode.REPLACE);
              }
            });
    while (!writer.isDone()) {
      assertThat(storage.file(file))
          .hasValueSatisfying(found -> assertThat(found.length()).isPositive());
    }
    writer.join();

    assertThat(storage.read(file)).isEqualTo(bytes(12));
    assertThat(storage.list(folder)).hasSize(1);
  }
}
