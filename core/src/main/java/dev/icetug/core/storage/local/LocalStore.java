package dev.icetug.core.storage.local;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.io.AttributeStore;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.Store;
import dev.icetug.core.io.TemporaryFile;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The local disk through {@code java.nio}. Hadoop's version is slow and writes side files. */
public final class LocalStore implements Store {
  private static final int MAX_ROUTE = 4096;
  private static final Set<StandardOpenOption> NEW_FILE =
      Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  private static final boolean UNIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

  @Override
  public Optional<FileInfo> stat(String address) throws IOException {
    return stat(path(address));
  }

  private static Optional<FileInfo> stat(Path path) throws IOException {
    try {
      // The change time, unlike the modification time, cannot be set back after an edit.
      String changed = UNIX ? "ctime" : "lastModifiedTime";
      Map<String, Object> found =
          Files.readAttributes(path, (UNIX ? "unix:" : "") + "size,isDirectory,fileKey," + changed);
      return Optional.of(
          new FileInfo(
              String.valueOf(path.getFileName()),
              Boolean.TRUE.equals(found.get("isDirectory")),
              (Long) requireNonNull(found.get("size")),
              Long.toString(
                  ((FileTime) requireNonNull(found.get(changed))).to(TimeUnit.NANOSECONDS)),
              Objects.toString(found.get("fileKey"), "")));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (FileSystemException e) {
      if (liesUnderAFile(path)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Optional<FileVersion> version(String address, FileInfo known) throws IOException {
    return UNIX ? LocalVersion.of(path(address)).map(LocalVersion::version) : Optional.empty();
  }

  @Override
  public Optional<FileVersion> versionAroundReading(String address) throws IOException {
    Path path = path(address);
    return UNIX && Files.isRegularFile(path)
        ? LocalVersion.of(path).map(LocalVersion::afterItsTick)
        : Optional.empty();
  }

  private static boolean liesUnderAFile(Path path) {
    Path parent = path.getParent();
    return parent != null
        && (Files.isRegularFile(parent) || (!Files.exists(parent) && liesUnderAFile(parent)));
  }

  @Override
  public SeekableInput open(String address) throws IOException {
    Path path = path(address);
    if (!Files.isRegularFile(path)) {
      // Opening a pipe would block for ever.
      throw stat(path).isEmpty()
          ? new NoSuchFileException(address)
          : new IOException("it is not a regular file");
    }
    FileChannel channel = FileChannel.open(path);
    return new SeekableInput(channel.size()) {
      @Override
      protected int readAt(long position, byte[] into, int offset, int count) throws IOException {
        return channel.read(ByteBuffer.wrap(into, offset, Math.min(count, 1 << 20)), position);
      }

      @Override
      public void close() throws IOException {
        channel.close();
      }
    };
  }

  @Override
  public void list(String address, Consumer<FileInfo> action) throws IOException {
    if (stat(address).filter(FileInfo::folder).isPresent()) {
      try (DirectoryStream<Path> stream = Files.newDirectoryStream(path(address))) {
        for (Path child : stream) {
          stat(child).ifPresent(action);
        }
      }
    }
  }

  @Override
  public List<String> firstNames(String address, int limit) throws IOException {
    return names(address, name -> true, limit);
  }

  @Override
  public List<String> namesStartingWith(String address, List<String> prefixes) throws IOException {
    return names(address, name -> prefixes.stream().anyMatch(name::startsWith), Integer.MAX_VALUE);
  }

  /** It looks up no file, which is most of what a listing costs. */
  private List<String> names(String address, Predicate<String> wanted, int limit)
      throws IOException {
    List<String> names = new ArrayList<>();
    if (stat(address).filter(FileInfo::folder).isPresent()) {
      try (DirectoryStream<Path> stream = Files.newDirectoryStream(path(address))) {
        for (Iterator<Path> children = stream.iterator();
            names.size() < limit && children.hasNext(); ) {
          String name = children.next().getFileName().toString();
          if (wanted.test(name)) {
            names.add(name);
          }
        }
      }
    }
    return names;
  }

  @Override
  public Optional<AttributeStore> attributes() {
    return UNIX ? Optional.of(new LocalAttributes(this)) : Optional.empty();
  }

  @Override
  public PendingFile create(String address, WriteMode mode) throws IOException {
    return create(address, mode, this::flush);
  }

  @Override
  public void flush(String address) throws IOException {
    Path path = path(address);
    // A folder that this user cannot open was not made by this run.
    if (UNIX && (Files.isReadable(path) || !Files.isDirectory(path))) {
      try (FileChannel channel = FileChannel.open(path)) {
        channel.force(true);
      }
    }
  }

  PendingFile create(
      String address,
      WriteMode mode,
      AttributeStore.LastStep beforeAppearing,
      FileAttribute<?>... atFirst)
      throws IOException {
    Path path = path(address);
    TemporaryFile file = TemporaryFile.reserve();
    Path temporary = path.resolveSibling(file.name());
    FileChannel channel;
    try {
      channel = createWithFolders(temporary, atFirst);
    } catch (IOException | RuntimeException e) {
      file.abandon();
      throw e;
    }
    return new PendingFile() {
      private boolean committed;

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, length); buffer.hasRemaining(); ) {
          channel.write(buffer);
        }
      }

      @Override
      public FileInfo commit() throws IOException {
        channel.close();
        beforeAppearing.run("file:" + temporary);
        if (mode == WriteMode.REPLACE) {
          Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
        } else {
          moveUnlessTaken(temporary, path);
        }
        committed = true;
        file.release();
        return stat(path).orElseThrow(() -> new IOException("it vanished after being written"));
      }

      @Override
      public void close() throws IOException {
        if (committed) {
          return;
        }
        try {
          channel.close();
          Files.deleteIfExists(temporary);
          file.release();
        } finally {
          file.abandon();
        }
      }
    };
  }

  private static FileChannel createWithFolders(Path file, FileAttribute<?>... atFirst)
      throws IOException {
    try {
      return FileChannel.open(file, NEW_FILE, atFirst);
    } catch (NoSuchFileException e) {
      try {
        Files.createDirectories(requireNonNull(file.getParent()));
      } catch (FileAlreadyExistsException taken) {
        // Java 17 reports a link to a folder this way too.
        if (!Files.isDirectory(Path.of(taken.getFile()))) {
          throw new NotDirectoryException(taken.getFile());
        }
      }
      return FileChannel.open(file, NEW_FILE, atFirst);
    }
  }

  /** A hard link fails atomically on a taken name, where a rename would replace the file. */
  private static void moveUnlessTaken(Path temporary, Path path) throws IOException {
    try {
      Files.createLink(path, temporary);
    } catch (FileAlreadyExistsException e) {
      throw e;
    } catch (FileSystemException | UnsupportedOperationException noLinks) {
      Files.move(temporary, path);
      return;
    }
    Files.delete(temporary);
  }

  @Override
  public void delete(String address) throws IOException {
    Path path = path(address);
    if (!Files.isDirectory(path) || (!Files.isSymbolicLink(path) && isEmpty(path))) {
      Files.deleteIfExists(path);
    }
  }

  private static boolean isEmpty(Path folder) throws IOException {
    try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
      return !children.iterator().hasNext();
    }
  }

  public static boolean isLink(String address) throws IOException {
    return Files.isSymbolicLink(path(address));
  }

  /** Every folder and link that opening the address passes through, and the file itself. */
  @Override
  public List<String> route(String address) throws IOException {
    Path path = path(address);
    Deque<Path> rest = new ArrayDeque<>();
    path.forEach(rest::add);
    List<String> route = new ArrayList<>();
    Path folder = requireNonNull(path.getRoot());
    while (!rest.isEmpty()) {
      Path next = folder.resolve(rest.remove()).normalize();
      route.add("file:" + next);
      if (route.size() > MAX_ROUTE) {
        throw new IOException("it is a loop of links");
      }
      if (Files.isSymbolicLink(next)) {
        Path link = Files.readSymbolicLink(next);
        for (int i = link.getNameCount() - 1; i >= 0; i--) {
          rest.addFirst(link.getName(i));
        }
        folder = link.isAbsolute() ? requireNonNull(link.getRoot()) : folder;
      } else {
        folder = next;
      }
    }
    return route;
  }

  /** The address with links followed, as far as it exists. */
  public static String resolve(String address) throws IOException {
    Path path = path(address);
    Path existing = path;
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    return "file:" + existing.toRealPath().resolve(existing.relativize(path));
  }

  static Path path(String address) throws IOException {
    String host = Locations.authority(address);
    if (!host.isEmpty() && !host.equals("localhost")) {
      throw new NoSuchFileException(address);
    }
    try {
      String path = Locations.path(address);
      return Path.of(path.isEmpty() ? "/" : path).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new IOException(
          e.getReason() + " (Java names files in the encoding of the locale; try LC_ALL=C.UTF-8)");
    }
  }
}
