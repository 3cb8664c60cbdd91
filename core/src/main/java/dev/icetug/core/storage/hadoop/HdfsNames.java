package dev.icetug.core.storage.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DirectoryListing;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;

/** Finds names by their beginning. A name node lists a folder in order, from any name onward. */
final class HdfsNames {
  private HdfsNames() {}

  static List<String> startingWith(DistributedFileSystem fs, Path folder, List<String> prefixes)
      throws IOException {
    List<String> names = new ArrayList<>();
    for (String prefix : prefixes) {
      // A listing begins after the given name, so the prefix itself is asked for separately.
      if (fs.exists(new Path(folder, prefix))) {
        names.add(prefix);
      }
      addLonger(fs, folder.toUri().getPath(), prefix, names);
    }
    return names;
  }

  private static void addLonger(
      DistributedFileSystem fs, String folder, String prefix, List<String> names)
      throws IOException {
    DirectoryListing page = fs.getClient().listPaths(folder, prefix.getBytes(UTF_8));
    while (page != null) {
      for (HdfsFileStatus child : page.getPartialListing()) {
        if (!child.getLocalName().startsWith(prefix)) {
          return;
        }
        names.add(child.getLocalName());
      }
      page = page.hasMore() ? fs.getClient().listPaths(folder, page.getLastName()) : null;
    }
  }
}
