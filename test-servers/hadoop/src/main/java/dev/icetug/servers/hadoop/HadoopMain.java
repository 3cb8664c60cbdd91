package dev.icetug.servers.hadoop;

import dev.icetug.servers.ServerMain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hdfs.HdfsConfiguration;

/** Serves HDFS, and YARN when asked. Answers with a client's settings. */
public final class HadoopMain {
  private HadoopMain() {}

  public static void main(String[] args) {
    ServerMain.serve(HadoopMain::start);
  }

  private static Map<String, String> start(Path folder, Map<String, String> options)
      throws IOException, InterruptedException {
    Map<String, String> client = new HashMap<>(startHdfs(folder, options));
    if (Boolean.parseBoolean(options.get("yarn"))) {
      client.putAll(Yarn.start(folder, client));
    }
    return client;
  }

  private static Map<String, String> startHdfs(Path folder, Map<String, String> options)
      throws IOException {
    if (options.containsKey("zone")) {
      return Hdfs.startWithZone(folder, options.get("zone"));
    }
    if (options.containsKey("erasure-coding")) {
      return Hdfs.startWithErasureCoding(folder, options.get("erasure-coding"));
    }
    return Hdfs.start(folder, new HdfsConfiguration());
  }
}
