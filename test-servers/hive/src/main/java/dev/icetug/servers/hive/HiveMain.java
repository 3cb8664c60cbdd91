package dev.icetug.servers.hive;

import dev.icetug.servers.Loopback;
import dev.icetug.servers.ServerMain;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.MetaStoreUtils;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.hadoop.hive.shims.ShimLoader;
import org.apache.hadoop.hive.thrift.HadoopThriftAuthBridge;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportException;

/** Serves a Hive 2.3 metastore. Answers with its Thrift URI. */
public final class HiveMain {
  private static final String KRB5_CONF = "java.security.krb5.conf";

  private HiveMain() {}

  public static void main(String[] args) {
    ServerMain.serve((folder, options) -> start(options));
  }

  private static Map<String, String> start(Map<String, String> settings) throws Exception {
    if (settings.containsKey(KRB5_CONF)) {
      System.setProperty(KRB5_CONF, settings.get(KRB5_CONF));
    }
    HiveConf conf = new HiveConf();
    settings.forEach(conf::set);
    conf.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    conf.setBoolean("datanucleus.schema.autoCreateAll", true);
    conf.setBoolean("hive.metastore.schema.verification", false);
    // Direct SQL names tables that the automatic schema creates only on first use.
    conf.setBoolean(
        "hive.metastore.try.direct.sql",
        Boolean.parseBoolean(settings.get("hive.metastore.try.direct.sql")));
    // The automatic schema leaves out the lock tables.
    TxnDbUtil.prepDb(conf);
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(
            conf, new HiveMetaStore.HMSHandler("metastore", conf, false), false);

    // HiveMetaStore.startMetaStore would listen on every interface.
    TServerSocket socket = new TServerSocket(Loopback.anyPort());
    TThreadPoolServer.Args server = new TThreadPoolServer.Args(socket);
    if (conf.getBoolVar(HiveConf.ConfVars.METASTORE_USE_THRIFT_SASL)) {
      requireKerberos(server, handler, conf);
    } else {
      server.processor(new TSetIpAddressProcessor<>(handler));
    }
    new Thread(new TThreadPoolServer(server)::serve, "metastore").start();
    return Map.of(
        "uri", "thrift://" + Loopback.HOST + ":" + socket.getServerSocket().getLocalPort());
  }

  private static void requireKerberos(
      TThreadPoolServer.Args server, IHMSHandler handler, HiveConf conf)
      throws TTransportException {
    UserGroupInformation.setConfiguration(conf);
    HadoopThriftAuthBridge.Server sasl =
        ShimLoader.getHadoopThriftAuthBridge()
            .createServer(
                conf.getVar(HiveConf.ConfVars.METASTORE_KERBEROS_KEYTAB_FILE),
                conf.getVar(HiveConf.ConfVars.METASTORE_KERBEROS_PRINCIPAL));
    server.transportFactory(
        sasl.createTransportFactory(MetaStoreUtils.getMetaStoreSaslProperties(conf)));
    server.processor(sasl.wrapProcessor(new ThriftHiveMetastore.Processor<>(handler)));
  }
}
