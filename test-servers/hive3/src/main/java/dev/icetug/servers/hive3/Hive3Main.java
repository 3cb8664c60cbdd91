package dev.icetug.servers.hive3;

import dev.icetug.servers.Loopback;
import dev.icetug.servers.ServerMain;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Serves a Hive 3.1 metastore. Answers with its Thrift URI. */
public final class Hive3Main {
  private Hive3Main() {}

  public static void main(String[] args) {
    ServerMain.serve((folder, options) -> start(options));
  }

  private static Map<String, String> start(Map<String, String> settings) throws Exception {
    Configuration conf = MetastoreConf.newMetastoreConf();
    settings.forEach(conf::set);
    conf.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    conf.setBoolean("datanucleus.schema.autoCreateAll", true);
    conf.setBoolean("metastore.schema.verification", false);
    // The defaults of these two name classes of Hive's query engine.
    conf.set(
        "metastore.expression.proxy",
        "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
    conf.set(
        "metastore.task.threads.always",
        "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
    // The automatic schema leaves out the lock tables.
    TxnDbUtil.prepDb(conf);
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(
            conf, new HiveMetaStore.HMSHandler("metastore", conf, false), false);

    // HiveMetaStore.startMetaStore would listen on every interface.
    TServerSocket socket = new TServerSocket(Loopback.anyPort());
    TThreadPoolServer server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler)));
    new Thread(server::serve, "metastore").start();
    return Map.of(
        "uri", "thrift://" + Loopback.HOST + ":" + socket.getServerSocket().getLocalPort());
  }
}
