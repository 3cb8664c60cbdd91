package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** HDFS, and optionally YARN with a job history server. */
public final class HadoopCluster implements AutoCloseable {
  public static final String ERASURE_CODING = "XOR-2-1-1024k";

  private final ServerJvm jvm;
  private final Path confDir;

  private HadoopCluster(Path folder, Map<String, String> options) throws IOException {
    jvm = ServerJvm.start("hadoop", "dev.icetug.servers.hadoop.HadoopMain", folder, options);
    confDir = SiteFiles.write(folder.resolve("conf"), jvm.answer());
  }

  public static HadoopCluster startHdfs(Path folder) throws IOException {
    return new HadoopCluster(folder, Map.of());
  }

  /** HDFS in which one folder is an encryption zone. */
  public static HadoopCluster startWithZone(Path folder, String zone) throws IOException {
    return new HadoopCluster(folder, Map.of("zone", zone));
  }

  /** HDFS with three datanodes, on which {@link #ERASURE_CODING} is enabled. */
  public static HadoopCluster startWithErasureCoding(Path folder) throws IOException {
    return new HadoopCluster(folder, Map.of("erasure-coding", ERASURE_CODING));
  }

  /** Containers get Hadoop's own jars only, so a job must ship everything else that it uses. */
  public static HadoopCluster startWithYarn(Path folder) throws IOException {
    return new HadoopCluster(folder, Map.of("yarn", "true"));
  }

  /** The root of HDFS, without a final slash. */
  public URI uri() {
    return URI.create(jvm.get("fs.defaultFS"));
  }

  /** What a client needs, with this HDFS as its default filesystem. */
  public Map<String, String> settings() {
    return jvm.answer();
  }

  /** The {@link #settings} as site files. */
  public Path confDir() {
    return confDir;
  }

  public Path log() {
    return jvm.process().log();
  }

  @Override
  public void close() {
    jvm.process().close();
  }
}
