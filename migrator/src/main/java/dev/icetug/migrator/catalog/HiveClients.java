package dev.icetug.migrator.catalog;

import dev.icetug.core.storage.hadoop.TimeLimit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.RetryingMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.hive.HiveClientPool;
import org.apache.iceberg.hive.RuntimeMetaException;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TTransportException;

/** A pool of {@link HiveClient}s, which connect on first use. */
public final class HiveClients extends HiveClientPool {
  private static final String HIVE_ENABLED = "iceberg.engine.hive.enabled";

  /** The source of the values that are built into Hive. */
  private static final String HIVES_DEFAULTS = "LoopingByteArrayInputStream";

  private final HiveConf conf;
  private final HiveKerberos kerberos;
  private volatile boolean answered;

  private HiveClients(int size, Configuration settings) {
    super(size, settings);
    // HiveConf puts its defaults and hive-site.xml on top of what it is made from.
    this.conf = new HiveConf(settings, HiveClients.class);
    this.conf.addResource(settings);
    TimeLimit.of(settings).forHive().forEach(this::setDefault);
    this.kerberos = new HiveKerberos(conf);
  }

  private void setDefault(String key, String value) {
    String[] sources = conf.getPropertySources(key);
    if (sources == null || sources[sources.length - 1].contains(HIVES_DEFAULTS)) {
      conf.set(key, value);
    }
  }

  /**
   * Makes the catalog use a new pool, which the caller closes. Iceberg has no setting for the class
   * of its client.
   */
  public static HiveClients installIn(HiveCatalog catalog, int size) {
    HiveClients clients = new HiveClients(size, catalog.getConf());
    // Hive's client finds hive-site.xml, where this setting of Iceberg's belongs too. The one for
    // locks is left there: the file may be that of the other cluster, whose writers take none.
    String handler = clients.conf.get(HIVE_ENABLED);
    if (handler != null) {
      catalog.getConf().setIfUnset(HIVE_ENABLED, handler);
    }
    new PrivateField(HiveCatalog.class, "clients").write(catalog, clients);
    return clients;
  }

  @Override
  protected IMetaStoreClient newClient() {
    try {
      return RetryingMetaStoreClient.getProxy(
          conf, new Class<?>[] {HiveConf.class}, new Object[] {conf}, HiveClient.class.getName());
    } catch (MetaException | RuntimeException e) {
      throw kerberos.isEnabled()
          ? kerberos.explain(e)
          : new RuntimeMetaException(e, "Cannot connect to the metastore");
    }
  }

  /**
   * Without SASL there is no handshake, so only the first call shows that the metastore wants one.
   */
  @Override
  public <R> R run(Action<R, IMetaStoreClient, TException> action, boolean retry)
      throws TException, InterruptedException {
    try {
      R result = super.run(action, retry);
      answered = true;
      return result;
    } catch (TException e) {
      if (!(e instanceof TTransportException)) {
        answered = true;
      } else if (!answered && !kerberos.isEnabled()) {
        throw kerberos.explainHangUp(e);
      }
      throw e;
    }
  }
}
