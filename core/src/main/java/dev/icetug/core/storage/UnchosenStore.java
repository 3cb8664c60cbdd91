package dev.icetug.core.storage;

import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.Store;
import dev.icetug.core.io.WriteMode;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The location that S3 Tables has yet to choose for a table. It has no file, and takes none. */
final class UnchosenStore implements Store {
  @Override
  public Optional<FileInfo> stat(String address) {
    return Optional.empty();
  }

  @Override
  public SeekableInput open(String address) throws IOException {
    throw new NoSuchFileException(address);
  }

  @Override
  public void list(String address, Consumer<FileInfo> child) {}

  @Override
  public List<String> firstNames(String address, int limit) {
    return List.of();
  }

  @Override
  public PendingFile create(String address, WriteMode mode) throws IOException {
    throw new IOException("the table has no location yet");
  }

  @Override
  public void delete(String address) {}
}
