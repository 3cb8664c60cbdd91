package dev.icetug.core.io;

import dev.icetug.core.RunContext;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One kind of storage, addressed after mounts are applied. A missing file, and nothing else, throws
 * {@link NoSuchFileException}; a taken name throws {@link FileAlreadyExistsException}.
 */
public interface Store extends Closeable {
  Optional<FileInfo> stat(String address) throws IOException;

  SeekableInput open(String address) throws IOException;

  /** Hands over the direct children of a folder as they are found; none when it does not exist. */
  void list(String address, Consumer<FileInfo> child) throws IOException;

  /** The names of any {@code limit} children of a folder, or of all if it has fewer. */
  List<String> firstNames(String address, int limit) throws IOException;

  /** The names of a folder's children that begin with any of the prefixes. */
  default List<String> namesStartingWith(String address, List<String> prefixes) throws IOException {
    List<String> names = new ArrayList<>();
    list(
        address,
        child -> {
          if (prefixes.stream().anyMatch(child.name()::startsWith)) {
            names.add(child.name());
          }
        });
    return names;
  }

  /** Whether {@link #namesStartingWith} finds its names without going through the others. */
  default boolean findsByPrefix() {
    return false;
  }

  PendingFile create(String address, WriteMode mode) throws IOException;

  /** Removes a file or an empty folder, and leaves anything else. */
  void delete(String address) throws IOException;

  /** The store's own checksums of a file, which need no reading by the client. */
  default List<Checksum> checksums(String address) throws IOException {
    return List.of();
  }

  /**
   * The version of a file that a stat, a listing or a write has just described. Empty if the store
   * has nothing that changes with every write.
   */
  default Optional<FileVersion> version(String address, FileInfo known) throws IOException {
    return Optional.empty();
  }

  /**
   * The file's version now, such that any write from here on gives it another. It is asked for
   * before and after a file is read. A store that {@link SeekableInput#pinnedVersion pins} the
   * version of an open file gives none here.
   */
  default Optional<FileVersion> versionAroundReading(String address) throws IOException {
    return Optional.empty();
  }

  /** One of the {@link #checksums} that came with the file's facts, and so costs no request. */
  default Optional<Checksum> checksumIn(FileInfo known) {
    return Optional.empty();
  }

  /**
   * Lists a folder's files. Empty if listing is no cheaper than asking for each, or there are more
   * than {@code limit}.
   */
  default Optional<List<FileInfo>> listCheaply(String address, int limit) throws IOException {
    return Optional.empty();
  }

  /** Puts a file, or a folder's list of names, beyond the reach of a power cut. */
  default void flush(String address) throws IOException {}

  /** Whether the store has been set to encrypt a new file at this address. */
  default boolean encryptsNewFile(String address) throws IOException {
    return false;
  }

  /** Whether the store keeps what this file held each time that it is replaced. */
  default boolean keepsVersions(String address) throws IOException {
    return false;
  }

  /** Nothing for a store without owners and modes of its own. */
  default Optional<AttributeStore> attributes() {
    return Optional.empty();
  }

  /** The addresses that opening a file depends on, ending with the one that holds its bytes. */
  default List<String> route(String address) throws IOException {
    return List.of(address);
  }

  /** Has the store copy a file by itself, unless it cannot reach the source. */
  default Optional<FileInfo> copyFrom(
      Store from, String source, String address, WriteMode mode, RunContext context)
      throws IOException {
    return Optional.empty();
  }

  @Override
  default void close() throws IOException {}
}
