package dev.icetug.servers.hadoop;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A namenode and one datanode. */
final class Hdfs {
  private Hdfs() {}

  /** Returns a client's settings. */
  static Map<String, String> start(Path folder, Configuration conf) throws IOException {
    conf.setBoolean("dfs.namenode.edits.noeditlogchannelflush", true);
    conf.setLong("dfs.namenode.fs-limits.min-block-size", 0);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, folder.resolve("hdfs").toFile()).numDataNodes(1).build();
    cluster.waitActive();
    var tmp = new org.apache.hadoop.fs.Path("/tmp");
    FileSystem.mkdirs(cluster.getFileSystem(), tmp, new FsPermission("1777"));
    return Map.of(
        "fs.defaultFS", "hdfs://localhost:" + cluster.getNameNodePort(),
        "dfs.replication", "1",
        // Closing a file waits this long whenever the datanode's report is late. The default is
        // 400.
        "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "10",
        "dfs.client.block.write.locateFollowingBlock.retries", "11");
  }
}
