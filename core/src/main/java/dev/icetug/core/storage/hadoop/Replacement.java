package dev.icetug.core.storage.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Set;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.viewfs.ViewFileSystem;

/**
 * Puts a whole file in the place of another in the same folder. Hadoop's overwriting rename is one
 * step only on HDFS. Elsewhere it deletes first, and a failure after that loses the old file.
 */
record Replacement(FileSystem fs, Path from, Path to) {
  private static final Set<String> HDFS = Set.of("hdfs", "webhdfs", "swebhdfs");
  private static final Set<String> OZONE = Set.of("ofs", "o3fs");

  void run() throws IOException {
    if (!(fs instanceof ViewFileSystem)) {
      replace();
      return;
    }
    Path real = fs.resolvePath(from);
    try (FileSystem mounted = FileSystem.newInstance(real.toUri(), fs.getConf())) {
      // Given alone, a name with a colon would be read as a scheme and a path.
      Path name = new Path(null, null, to.getName());
      new Replacement(mounted, real, new Path(real.getParent(), name)).replace();
    }
  }

  private void replace() throws IOException {
    String scheme = fs.getUri().getScheme();
    if (HDFS.contains(scheme) || !isFile(to)) {
      FileUtil.rename(fs, from, to, Options.Rename.OVERWRITE);
    } else if (OZONE.contains(scheme)) {
      writeOver();
    } else if (!renameOver()) {
      FileUtil.rename(fs, from, to, Options.Rename.OVERWRITE);
    }
  }

  private boolean isFile(Path path) throws IOException {
    try {
      return fs.getFileStatus(path).isFile();
    } catch (FileNotFoundException absent) {
      return false;
    }
  }

  /** A store that behaves as a local disk does replaces the file. Others refuse. */
  private boolean renameOver() throws IOException {
    try {
      return fs.rename(from, to);
    } catch (FileAlreadyExistsException refused) {
      return false;
    }
  }

  /** Ozone keeps the old bytes until the stream is closed. */
  private void writeOver() throws IOException {
    try (FSDataInputStream in = fs.open(from)) {
      // Closing it after a failure would publish a part of the file.
      FSDataOutputStream out = fs.create(to, true);
      in.transferTo(out);
      out.close();
    }
    fs.delete(from, false);
  }
}
