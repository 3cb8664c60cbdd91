package dev.icetug.servers.hadoop;

import dev.icetug.servers.Loopback;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A resource manager, one node manager and a job history server. */
final class Yarn {
  private static final String JVM_FLAGS = "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  // Only these reach the client. The rest includes yarn.is.minicluster, which would make it hand
  // its whole classpath to the containers.
  private static final List<String> SHARED_WITH_CLIENTS =
      List.of(
          "yarn.resourcemanager.address",
          "yarn.resourcemanager.scheduler.address",
          "yarn.app.mapreduce.am.staging-dir",
          "mapreduce.jobhistory.address",
          "mapreduce.jobhistory.webapp.address");

  private Yarn() {}

  /** Returns a client's settings. */
  static Map<String, String> start(Path folder, Map<String, String> hdfs)
      throws IOException, InterruptedException {
    Configuration conf = new YarnConfiguration();
    hdfs.forEach(conf::set);
    conf.set("yarn.resourcemanager.bind-host", Loopback.HOST);
    conf.set("yarn.nodemanager.bind-host", Loopback.HOST);
    conf.set("mapreduce.jobhistory.bind-host", Loopback.HOST);
    conf.set("yarn.app.mapreduce.am.staging-dir", "/tmp/staging");
    conf.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
    conf.setBoolean("yarn.nodemanager.pmem-check-enabled", false);
    conf.setBoolean("yarn.nodemanager.vmem-check-enabled", false);
    conf.setInt("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 100);
    // Room for an application master and two tasks.
    conf.setInt("yarn.minicluster.yarn.nodemanager.resource.memory-mb", 3072);

    MiniMRYarnCluster cluster = new MiniMRYarnCluster("yarn", 1);
    cluster.init(conf);
    cluster.start();
    try {
      if (!cluster.waitForNodeManagersToConnect(60_000)) {
        throw new IOException("The node manager did not register");
      }
    } catch (YarnException e) {
      throw new IOException("Cannot ask the resource manager for its nodes", e);
    }

    Map<String, String> client = jobSettings(StockClasspath.link(folder.resolve("lib")));
    SHARED_WITH_CLIENTS.forEach(key -> client.put(key, cluster.getConfig().get(key)));
    return client;
  }

  private static Map<String, String> jobSettings(String classpath) {
    Map<String, String> job = new HashMap<>();
    job.put("mapreduce.framework.name", "yarn");
    job.put("yarn.application.classpath", classpath);
    job.put("mapreduce.application.classpath", classpath);
    job.put("yarn.app.mapreduce.am.resource.mb", "1024");
    job.put("yarn.app.mapreduce.am.command-opts", JVM_FLAGS);
    job.put("mapreduce.map.java.opts", JVM_FLAGS);
    job.put("mapreduce.reduce.java.opts", JVM_FLAGS);
    job.put("mapreduce.client.submit.file.replication", "1");
    // The defaults poll every one to five seconds, which would be most of a small job's time.
    job.put("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "100");
    job.put("mapreduce.client.completion.pollinterval", "200");
    job.put("mapreduce.client.progressmonitor.pollinterval", "200");
    return job;
  }
}
