package dev.icetug.testkit;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.functional.RemoteIterators;

/** The local disk as {@code faulty://disk/...}, with a hook that sees each call and may fail it. */
public final class FaultyFileSystem extends RawLocalFileSystem {
  public static final String ROOT = "faulty://disk";
  public static final String SETTING = "fs.faulty.impl=" + FaultyFileSystem.class.getName();

  /** Runs before each call: stat, list, open, read, create, write, close, rename or delete. */
  public interface Hook {
    void before(String call, String path) throws IOException;
  }

  private static final Map<String, Long> LISTED = new ConcurrentHashMap<>();
  private static volatile Hook hook = (call, path) -> {};

  /** Runs an action with a hook in place. */
  public static <T> T with(Hook newHook, Supplier<T> action) {
    Hook old = hook;
    hook = newHook;
    try {
      return action.get();
    } finally {
      hook = old;
    }
  }

  @Override
  public URI getUri() {
    return URI.create(ROOT);
  }

  private static File before(String call, Path path) throws IOException {
    hook.before(call, path.toUri().getPath());
    return new File(path.toUri().getPath());
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return status(before("stat", path));
  }

  /** Hadoop's own method starts a process for each call, to look for a symbolic link. */
  @Override
  public FileStatus getFileLinkStatus(Path path) throws IOException {
    return getFileStatus(path);
  }

  /** Hadoop's own method starts {@code chmod} for each new folder. */
  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    String mode =
        permission.getUserAction().SYMBOL
            + permission.getGroupAction().SYMBOL
            + permission.getOtherAction().SYMBOL;
    Files.setPosixFilePermissions(pathToFile(path).toPath(), PosixFilePermissions.fromString(mode));
  }

  private static FileStatus status(File file) throws IOException {
    if (!file.exists()) {
      throw new FileNotFoundException(file.toString());
    }
    return new FileStatus(
        file.length(),
        file.isDirectory(),
        1,
        1 << 20,
        Files.getLastModifiedTime(file.toPath()).to(TimeUnit.MICROSECONDS),
        new Path("faulty", "disk", file.getPath()));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    List<FileStatus> children = new ArrayList<>();
    for (File child : requireNonNull(before("list", path).listFiles())) {
      children.add(status(child));
    }
    return children.toArray(FileStatus[]::new);
  }

  /** How many entries the listings of a folder have handed over so far. */
  public static long listedEntries(String folder) {
    return LISTED.getOrDefault(folder, 0L);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
    return RemoteIterators.mappingRemoteIterator(
        RemoteIterators.remoteIteratorFromArray(listStatus(path)),
        entry -> {
          LISTED.merge(path.toUri().getPath(), 1L, Long::sum);
          return entry;
        });
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    RandomAccessFile file = new RandomAccessFile(before("open", path), "r");
    return new FSDataInputStream(
        new FSInputStream() {
          @Override
          public void seek(long position) throws IOException {
            file.seek(position);
          }

          @Override
          public long getPos() throws IOException {
            return file.getFilePointer();
          }

          @Override
          public boolean seekToNewSource(long position) {
            return false;
          }

          @Override
          public int read() throws IOException {
            return file.read();
          }

          @Override
          public int read(byte[] into, int offset, int count) throws IOException {
            before("read", path);
            return file.read(into, offset, count);
          }

          @Override
          public void close() throws IOException {
            file.close();
          }
        });
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    File file = before("create", path);
    Files.createDirectories(requireNonNull(file.getParentFile()).toPath());
    return new FSDataOutputStream(
        new FileOutputStream(file) {
          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            // Half arrives before the hook, as it might before a real failure.
            super.write(bytes, offset, length / 2);
            before("write", path);
            super.write(bytes, offset + length / 2, length - length / 2);
          }

          @Override
          public void close() throws IOException {
            super.close();
            before("close", path);
          }
        },
        null);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    return create(
        path,
        FsPermission.getFileDefault(),
        overwrite,
        bufferSize,
        replication,
        blockSize,
        progress);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return new File(from.toUri().getPath()).renameTo(before("rename", to));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return before("delete", path).delete();
  }
}
