package dev.icetug.migrator.catalog;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.RetryingMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.iceberg.common.DynFields;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.hive.HiveClientPool;
import org.apache.iceberg.hive.RuntimeMetaException;

/** A pool of {@link HiveClient}s, which connect on first use. */
public final class HiveClients extends HiveClientPool {
  static final int SIZE = 4;

  private final HiveConf conf;

  private HiveClients(Configuration settings) {
    super(SIZE, settings);
    // HiveConf puts its defaults and hive-site.xml on top of what it is made from.
    this.conf = new HiveConf(settings, HiveClients.class);
    this.conf.addResource(settings);
  }

  /**
   * Makes the catalog use a new pool, which the caller closes. Iceberg has no setting for the class
   * of its client.
   */
  public static HiveClients installIn(HiveCatalog catalog) {
    HiveClients clients = new HiveClients(catalog.getConf());
    DynFields.builder().hiddenImpl(HiveCatalog.class, "clients").build().set(catalog, clients);
    return clients;
  }

  @Override
  protected IMetaStoreClient newClient() {
    try {
      return RetryingMetaStoreClient.getProxy(
          conf, new Class<?>[] {HiveConf.class}, new Object[] {conf}, HiveClient.class.getName());
    } catch (MetaException e) {
      throw new RuntimeMetaException(e, "Cannot connect to the metastore");
    }
  }
}
