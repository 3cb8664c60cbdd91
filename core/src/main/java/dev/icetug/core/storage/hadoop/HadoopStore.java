package dev.icetug.core.storage.hadoop;

import dev.icetug.core.IcetugException;
import dev.icetug.core.io.AttributeStore;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.Digester;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.Store;
import dev.icetug.core.io.TemporaryFile;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.viewfs.ViewFileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.slf4j.LoggerFactory;

/** One filesystem, such as an HDFS cluster or an Ozone service, through Hadoop's client. */
public final class HadoopStore implements Store {

  private final FileSystem fs;
  private final StoreChecksums checksums;

  public HadoopStore(FileSystem fs, MissingChecksums missing) {
    this.fs = fs;
    this.checksums = new StoreChecksums(fs, missing);
  }

  /** Never the shared instance: the other side may reach the same name with other credentials. */
  public static FileSystem connect(String address, Configuration conf) throws IOException {
    return FileSystem.newInstance(path(address).toUri(), conf);
  }

  private static Path path(String address) {
    return HadoopSettings.path(address);
  }

  @Override
  public Optional<FileInfo> stat(String address) throws IOException {
    try {
      return Optional.of(info(fs.getFileStatus(path(address))));
    } catch (FileNotFoundException | ParentNotDirectoryException e) {
      return Optional.empty();
    }
  }

  private static FileInfo info(FileStatus status) {
    return new FileInfo(
            status.getPath().getName(),
            status.isDirectory(),
            status.getLen(),
            Long.toString(status.getModificationTime()),
            "")
        .withEncryption(status.isEncrypted());
  }

  @Override
  public Optional<FileVersion> version(String address, FileInfo known) throws IOException {
    return versionAroundReading(address);
  }

  @Override
  public Optional<FileVersion> versionAroundReading(String address) throws IOException {
    if (fs instanceof DistributedFileSystem hdfs) {
      return HdfsVersion.of(hdfs, path(address));
    }
    try {
      Optional<Checksum> stored = checksums.of(path(address));
      return stored.isEmpty()
          ? Optional.empty()
          : stat(address).map(file -> versionByContent(file, stored.get()));
    } catch (IOException e) {
      // The file is then read, which names the cause if there is more to it.
      LoggerFactory.getLogger(HadoopStore.class).debug("Cannot get the checksum of {}", address, e);
      return Optional.empty();
    }
  }

  /**
   * Ozone and others show only a modification time, which can be set back. So a file has a version
   * there only if the store also gives a CRC of its content.
   */
  private static FileVersion versionByContent(FileInfo file, Checksum stored) {
    return FileVersion.of(file.version() + " " + file.length() + " " + stored.hex());
  }

  @Override
  public SeekableInput open(String address) throws IOException {
    FileInfo file = stat(address).orElseThrow(() -> new NoSuchFileException(address));
    FSDataInputStream in = fs.open(path(address));
    return new SeekableInput(file.length()) {
      @Override
      public boolean isEncrypted() {
        return file.encrypted();
      }

      @Override
      protected int readAt(long position, byte[] into, int offset, int count) throws IOException {
        try {
          if (in.getPos() != position) {
            in.seek(position);
          }
          return in.read(into, offset, count);
        } catch (ChecksumException e) {
          throw IcetugException.damaged(address, "its bytes do not match the store's own checksum");
        }
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public void list(String address, Consumer<FileInfo> child) throws IOException {
    if (stat(address).filter(FileInfo::folder).isPresent()) {
      for (RemoteIterator<FileStatus> pages = fs.listStatusIterator(path(address));
          pages.hasNext(); ) {
        child.accept(info(pages.next()));
      }
    }
  }

  @Override
  public List<String> firstNames(String address, int limit) throws IOException {
    List<String> names = new ArrayList<>();
    if (stat(address).filter(FileInfo::folder).isPresent()) {
      for (RemoteIterator<FileStatus> pages = fs.listStatusIterator(path(address));
          names.size() < limit && pages.hasNext(); ) {
        names.add(info(pages.next()).name());
      }
    }
    return names;
  }

  @Override
  public List<String> namesStartingWith(String address, List<String> prefixes) throws IOException {
    return fs instanceof DistributedFileSystem hdfs
        ? HdfsNames.startingWith(hdfs, path(address), prefixes)
        : Store.super.namesStartingWith(address, prefixes);
  }

  @Override
  public boolean findsByPrefix() {
    return fs instanceof DistributedFileSystem;
  }

  @Override
  public PendingFile create(String address, WriteMode mode) throws IOException {
    return create(address, mode, temporary -> fs.create(path(temporary), false), temporary -> {});
  }

  @Override
  public Optional<AttributeStore> attributes() {
    return HdfsAttributes.SCHEMES.contains(fs.getUri().getScheme())
        ? Optional.of(new HdfsAttributes(this, fs))
        : Optional.empty();
  }

  /** Creates a file under its temporary address. */
  interface FirstStep {
    FSDataOutputStream open(String temporary) throws IOException;
  }

  PendingFile create(
      String address, WriteMode mode, FirstStep first, AttributeStore.LastStep beforeRenaming)
      throws IOException {
    TemporaryFile file = TemporaryFile.reserve();
    String temporaryAddress = Locations.join(Locations.parent(address), file.name());
    Path temporary = path(temporaryAddress);
    FSDataOutputStream out;
    try {
      out = first.open(temporaryAddress);
    } catch (IOException | RuntimeException e) {
      file.abandon();
      throw e;
    }
    return new PendingFile() {
      private final List<Digester> digests =
          List.of(new Digester(Checksum.CRC32), new Digester(Checksum.CRC32C));
      private boolean committed;
      private Optional<FileVersion> vouched = Optional.empty();

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
        digests.forEach(digest -> digest.write(bytes, offset, length));
      }

      @Override
      public FileInfo commit() throws IOException {
        out.close();
        Optional<FileVersion> onHdfs =
            fs instanceof DistributedFileSystem hdfs
                ? HdfsVersion.of(hdfs, temporary)
                : Optional.empty();
        StoreChecksums.Checked checked =
            out.getPos() > 0
                ? checksums.requireIntact(
                    temporary, digests.stream().map(Digester::finish).toList())
                : StoreChecksums.Checked.NOT;
        beforeRenaming.run(temporaryAddress);
        rename(temporary, address, mode);
        committed = true;
        file.release();
        FileInfo written =
            stat(address).orElseThrow(() -> new IOException("it vanished after being written"));
        if (checked.intact()) {
          vouched = onHdfs.or(() -> checked.stored().map(sum -> versionByContent(written, sum)));
        }
        return written;
      }

      @Override
      public Optional<FileVersion> vouchedVersion() {
        return vouched;
      }

      @Override
      public void close() throws IOException {
        if (!committed) {
          try {
            out.close();
          } finally {
            discard(temporary, file);
          }
        }
      }
    };
  }

  private void discard(Path temporary, TemporaryFile file) throws IOException {
    try {
      fs.delete(temporary, false);
      file.release();
    } finally {
      file.abandon();
    }
  }

  /** Every folder above is asked, since in Ozone only the bucket says that it is encrypted. */
  @Override
  public boolean encryptsNewFile(String address) throws IOException {
    for (String place : Locations.upward(address)) {
      if (stat(place).filter(FileInfo::encrypted).isPresent()) {
        return true;
      }
    }
    return false;
  }

  private void rename(Path from, String address, WriteMode mode) throws IOException {
    if (mode == WriteMode.REPLACE) {
      new Replacement(fs, from, path(address)).run();
      return;
    }
    // A plain rename moves the file into a folder of that name, and on some stores replaces a file.
    if (stat(address).isPresent()) {
      throw new FileAlreadyExistsException(address);
    }
    if (!fs.rename(from, path(address))) {
      throw stat(address).isPresent()
          ? new FileAlreadyExistsException(address)
          : new IOException("the store refused to rename " + from);
    }
  }

  @Override
  public void delete(String address) throws IOException {
    Optional<FileInfo> found = stat(address);
    if (found.isPresent()
        && (!found.get().folder() || !fs.listStatusIterator(path(address)).hasNext())) {
      fs.delete(path(address), false);
    }
  }

  /** Only ViewFs has mounts of its own, so no other filesystem is asked. */
  @Override
  public List<String> route(String address) throws IOException {
    if (!(fs instanceof ViewFileSystem) || stat(address).isEmpty()) {
      return List.of(address);
    }
    return List.of(address, fs.resolvePath(path(address)).toString());
  }

  @Override
  public List<Checksum> checksums(String address) throws IOException {
    // In an encryption zone the checksum is that of the ciphertext, which says nothing of what is
    // read.
    if (fs.getFileStatus(path(address)).isEncrypted()) {
      return List.of();
    }
    return checksums.of(path(address)).stream().toList();
  }

  @Override
  public void close() throws IOException {
    fs.close();
  }
}
