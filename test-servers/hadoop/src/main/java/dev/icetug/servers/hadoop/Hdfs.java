package dev.icetug.servers.hadoop;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.KeyProviderFactory;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A namenode and its datanodes. */
final class Hdfs {
  private static final String KEY_PROVIDER = "hadoop.security.key.provider.path";
  private static final String KEY = "zone-key";

  private Hdfs() {}

  /** Makes one folder an encryption zone. Its key is in a keystore file that clients read too. */
  static Map<String, String> startWithZone(Path folder, String zone) throws IOException {
    String keyProvider = "jceks://file" + folder.resolve("keys.jceks").toAbsolutePath();
    Configuration conf = new HdfsConfiguration();
    conf.set(KEY_PROVIDER, keyProvider);
    try (KeyProvider keys = KeyProviderFactory.get(URI.create(keyProvider), conf)) {
      keys.createKey(KEY, KeyProvider.options(conf));
      keys.flush();
    } catch (NoSuchAlgorithmException e) {
      throw new IOException(e);
    }
    Map<String, String> client = new HashMap<>(start(folder, conf));
    client.put(KEY_PROVIDER, keyProvider);
    DistributedFileSystem hdfs = (DistributedFileSystem) FileSystem.get(conf);
    var path = new org.apache.hadoop.fs.Path(zone);
    hdfs.mkdirs(path);
    hdfs.createEncryptionZone(path, KEY);
    return client;
  }

  /** The smallest cluster on which a folder can be erasure-coded. */
  static Map<String, String> startWithErasureCoding(Path folder, String policy) throws IOException {
    Configuration conf = new HdfsConfiguration();
    conf.set("dfs.namenode.ec.system.default.policy", policy);
    conf.setBoolean("dfs.namenode.redundancy.considerLoad", false);
    return start(folder, conf, 3);
  }

  /** Returns a client's settings. */
  static Map<String, String> start(Path folder, Configuration conf) throws IOException {
    return start(folder, conf, 1);
  }

  private static Map<String, String> start(Path folder, Configuration conf, int datanodes)
      throws IOException {
    conf.setBoolean("dfs.namenode.edits.noeditlogchannelflush", true);
    conf.setLong("dfs.namenode.fs-limits.min-block-size", 0);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, folder.resolve("hdfs").toFile())
            .numDataNodes(datanodes)
            .build();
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
