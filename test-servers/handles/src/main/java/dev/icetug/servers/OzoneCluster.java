package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** Ozone with one datanode, its S3 gateway, and three ready buckets. */
public final class OzoneCluster implements AutoCloseable {
  public static final String VOLUME = "vol";

  /** The bucket in {@link #VOLUME}, with the layout FILE_SYSTEM_OPTIMIZED. */
  public static final String BUCKET = "bucket";

  /** An S3 bucket with the layout OBJECT_STORE, which ofs cannot open. */
  public static final String S3_BUCKET = "plain";

  /** An S3 bucket that links to {@link #BUCKET}, so each key there has two names. */
  public static final String LINK_BUCKET = "link";

  private final ServerJvm jvm;

  private OzoneCluster(ServerJvm jvm) {
    this.jvm = jvm;
  }

  public static OzoneCluster start(Path folder) throws IOException {
    return new OzoneCluster(
        ServerJvm.start("ozone", "dev.icetug.servers.ozone.OzoneMain", folder, Map.of()));
  }

  /** The {@code ofs://} root of {@link #BUCKET}, without a final slash. */
  public URI uri() {
    return URI.create("ofs://%s/%s/%s".formatted(jvm.get("manager"), VOLUME, BUCKET));
  }

  /** What an ofs client needs. */
  public Map<String, String> settings() {
    return Map.of(
        "fs.ofs.impl", "org.apache.hadoop.fs.ozone.RootedOzoneFileSystem",
        "fs.AbstractFileSystem.ofs.impl", "org.apache.hadoop.fs.ozone.RootedOzFs",
        "ozone.om.address", jvm.get("manager"),
        "ozone.replication", "1",
        "ozone.replication.type", "RATIS");
  }

  /** The S3 gateway. Without Kerberos it accepts any credentials. */
  public S3Endpoint s3() {
    return new S3Endpoint(URI.create(jvm.get("gateway")), "ozone-user", "ozone-secret");
  }

  public Path log() {
    return jvm.process().log();
  }

  @Override
  public void close() {
    jvm.process().close();
  }
}
