package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** HDFS with one datanode, and optionally YARN with a job history server. */
public final class HadoopCluster implements AutoCloseable {
  private final ServerJvm jvm;
  private final Path confDir;

  private HadoopCluster(Path folder, boolean yarn) throws IOException {
    jvm =
        ServerJvm.start(
            "hadoop",
            "dev.icetug.servers.hadoop.HadoopMain",
            folder,
            Map.of("yarn", String.valueOf(yarn)));
    confDir = SiteFiles.write(folder.resolve("conf"), jvm.answer());
  }

  public static HadoopCluster startHdfs(Path folder) throws IOException {
    return new HadoopCluster(folder, false);
  }

  /** Containers get Hadoop's own jars only, so a job must ship everything else that it uses. */
  public static HadoopCluster startWithYarn(Path folder) throws IOException {
    return new HadoopCluster(folder, true);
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
