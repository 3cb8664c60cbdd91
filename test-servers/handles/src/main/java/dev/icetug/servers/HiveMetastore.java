package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A Hive 2.3 metastore on in-memory Derby, with the lock tables that Iceberg's commits use. */
public final class HiveMetastore implements AutoCloseable {
  private final ServerJvm jvm;
  private final String warehouse;

  private HiveMetastore(ServerJvm jvm, String warehouse) {
    this.jvm = jvm;
    this.warehouse = warehouse;
  }

  public static HiveMetastore start(Path folder, String warehouse) throws IOException {
    return start(folder, warehouse, Map.of());
  }

  /** The metastore makes each table's folder itself, and reaches its store with these settings. */
  public static HiveMetastore start(
      Path folder, String warehouse, Map<String, String> hadoopSettings) throws IOException {
    Map<String, String> options = new HashMap<>(hadoopSettings);
    options.put("hive.metastore.warehouse.dir", warehouse);
    return new HiveMetastore(
        ServerJvm.start("hive", "dev.icetug.servers.hive.HiveMain", folder, options), warehouse);
  }

  public URI uri() {
    return URI.create(jvm.get("uri"));
  }

  public Map<String, String> catalogProperties() {
    return Map.of("type", "hive", "uri", jvm.get("uri"), "warehouse", warehouse);
  }

  public Path log() {
    return jvm.process().log();
  }

  @Override
  public void close() {
    jvm.process().close();
  }
}
