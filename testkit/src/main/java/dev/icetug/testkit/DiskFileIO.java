package dev.icetug.testkit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Iceberg's files on the local disk, without the side files and forks of Hadoop's filesystem. */
public final class DiskFileIO implements FileIO {
  private static final long serialVersionUID = 1L;

  /** The file behind {@code /x}, {@code file:/x} or {@code file:///x}. */
  public static Path path(String location) {
    return Path.of(location.replaceFirst("^file:/+", "/"));
  }

  @Override
  public InputFile newInputFile(String location) {
    InputFile file = org.apache.iceberg.Files.localInput(path(location).toFile());
    return new InputFile() {
      @Override
      public long getLength() {
        return file.getLength();
      }

      @Override
      public SeekableInputStream newStream() {
        return file.newStream();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public boolean exists() {
        return file.exists();
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String location) {
    Path path = path(location).toAbsolutePath();
    OutputFile file = org.apache.iceberg.Files.localOutput(path.toFile());
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        createFolderOf(path);
        return file.create();
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        createFolderOf(path);
        return file.createOrOverwrite();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }

  /** Iceberg would create it too, but fails when another thread gets there first. */
  private static void createFolderOf(Path file) {
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }
}
