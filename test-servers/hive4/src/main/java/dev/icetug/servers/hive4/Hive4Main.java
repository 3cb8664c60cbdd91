package dev.icetug.servers.hive4;

import dev.icetug.servers.Loopback;
import dev.icetug.servers.ServerMain;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.HMSHandlerProxyFactory;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Serves a Hive 4.0 metastore. Answers with its Thrift URI. */
public final class Hive4Main {
  private static final String DATABASE = "jdbc:derby:memory:metastore;create=true";

  private Hive4Main() {}

  public static void main(String[] args) {
    ServerMain.serve((folder, options) -> start(options));
  }

  private static Map<String, String> start(Map<String, String> settings) throws Exception {
    Configuration conf = MetastoreConf.newMetastoreConf();
    settings.forEach(conf::set);
    conf.set("javax.jdo.option.ConnectionURL", DATABASE);
    conf.setBoolean("datanucleus.schema.autoCreateAll", true);
    conf.setBoolean("metastore.schema.verification", false);
    // The defaults of these two name classes of Hive's query engine.
    conf.set(
        "metastore.expression.proxy",
        "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
    conf.set(
        "metastore.task.threads.always",
        "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
    LockTables.create(DATABASE);
    IHMSHandler handler =
        HMSHandlerProxyFactory.getProxy(conf, new HMSHandler("metastore", conf), false);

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
