package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A Hive metastore on in-memory Derby, with the lock tables that Iceberg's commits use. */
public final class HiveMetastore implements AutoCloseable {
  /** Each release has a module, and so a class path, of its own. */
  public enum Release {
    HIVE_2_3("hive", "dev.icetug.servers.hive.HiveMain"),
    HIVE_3_1("hive3", "dev.icetug.servers.hive3.Hive3Main"),
    HIVE_4_0("hive4", "dev.icetug.servers.hive4.Hive4Main");

    private final String module;
    private final String mainClass;

    Release(String module, String mainClass) {
      this.module = module;
      this.mainClass = mainClass;
    }
  }

  private final ServerJvm jvm;
  private final String warehouse;

  private HiveMetastore(ServerJvm jvm, String warehouse) {
    this.jvm = jvm;
    this.warehouse = warehouse;
  }

  public static HiveMetastore start(Path folder, String warehouse) throws IOException {
    return start(folder, warehouse, Map.of());
  }

  public static HiveMetastore start(
      Path folder, String warehouse, Map<String, String> hadoopSettings) throws IOException {
    return start(Release.HIVE_2_3, folder, warehouse, hadoopSettings);
  }

  /** The metastore makes each table's folder itself, and reaches its store with these settings. */
  public static HiveMetastore start(
      Release release, Path folder, String warehouse, Map<String, String> hadoopSettings)
      throws IOException {
    Map<String, String> options = new HashMap<>(hadoopSettings);
    options.put("hive.metastore.warehouse.dir", warehouse);
    return new HiveMetastore(
        ServerJvm.start(release.module, release.mainClass, folder, options), warehouse);
  }

  /** A Hive 2.3 metastore that accepts only Kerberos, and acts on that HDFS as its caller. */
  public static HiveMetastore startKerberized(Path folder, String warehouse, KerberizedHdfs hdfs)
      throws IOException {
    Map<String, String> settings = new HashMap<>(hdfs.settings());
    settings.put("java.security.krb5.conf", hdfs.krb5Conf().toString());
    settings.put("hive.metastore.sasl.enabled", "true");
    settings.put("hive.metastore.kerberos.principal", hdfs.metastorePrincipal());
    settings.put("hive.metastore.kerberos.keytab.file", hdfs.metastoreKeytab().toString());
    return start(folder, warehouse, settings);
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
