package dev.icetug.servers.ozone;

import dev.icetug.servers.Loopback;
import dev.icetug.servers.OzoneCluster;
import dev.icetug.servers.ServerMain;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.hdds.conf.OzoneConfiguration;
import org.apache.hadoop.hdds.protocol.proto.HddsProtos.ReplicationFactor;
import org.apache.hadoop.ozone.MiniOzoneCluster;
import org.apache.hadoop.ozone.client.BucketArgs;
import org.apache.hadoop.ozone.client.ObjectStore;
import org.apache.hadoop.ozone.client.OzoneClient;
import org.apache.hadoop.ozone.client.OzoneVolume;
import org.apache.hadoop.ozone.om.helpers.BucketLayout;
import org.apache.hadoop.ozone.s3.Gateway;
import org.apache.hadoop.ozone.s3.OzoneConfigurationHolder;

/** Serves Ozone and its S3 gateway. Answers with their addresses. */
public final class OzoneMain {
  private OzoneMain() {}

  public static void main(String[] args) {
    ServerMain.serve((folder, options) -> start());
  }

  private static Map<String, String> start()
      throws IOException, InterruptedException, TimeoutException {
    MiniOzoneCluster cluster =
        MiniOzoneCluster.newBuilder(configuration()).setNumDatanodes(1).build();
    cluster.waitForClusterToBeReady();
    cluster.waitTobeOutOfSafeMode();
    cluster.waitForPipelineTobeReady(ReplicationFactor.ONE, 60_000);
    try (OzoneClient client = cluster.newClient()) {
      createBuckets(client.getObjectStore());
    }
    return Map.of(
        "manager",
        Loopback.HOST + ":" + cluster.getOzoneManager().getOmRpcServerAddr().getPort(),
        "gateway",
        startGateway(cluster.getConf()).toString());
  }

  private static OzoneConfiguration configuration() {
    OzoneConfiguration conf = new OzoneConfiguration();
    conf.set("ozone.server.default.replication", "1");
    conf.set("ozone.server.default.replication.type", "RATIS");
    conf.set("ozone.om.s3.grpc.server_enabled", "false");
    conf.set(
        "ozone.om.transport.class",
        "org.apache.hadoop.ozone.om.protocolPB.Hadoop3OmTransportFactory");
    conf.set("hdds.heartbeat.interval", "1s");
    // The defaults reserve gigabytes before the first write.
    conf.set("ozone.scm.block.size", "4MB");
    conf.set("ozone.scm.container.size", "128MB");
    conf.set("hdds.datanode.volume.min.free.space", "100MB");
    // No test reads the web pages.
    for (String service : List.of("ozone.om", "ozone.scm", "hdds.datanode")) {
      conf.setBoolean(service + ".http.enabled", false);
    }
    for (String listener : List.of("client", "block.client", "datanode", "security.service")) {
      conf.set("ozone.scm." + listener + ".bind.host", Loopback.HOST);
    }
    conf.set("hdds.datanode.client.bind.host", Loopback.HOST);
    for (String ratis : List.of("ozone.om.ha", "ozone.scm.ha", "hdds.ratis")) {
      for (String listener : List.of("server", "admin", "client")) {
        conf.set(ratis + ".raft.grpc." + listener + ".host", Loopback.HOST);
      }
    }
    return conf;
  }

  private static void createBuckets(ObjectStore store) throws IOException {
    store.createVolume(OzoneCluster.VOLUME);
    store
        .getVolume(OzoneCluster.VOLUME)
        .createBucket(
            OzoneCluster.BUCKET,
            BucketArgs.newBuilder().setBucketLayout(BucketLayout.FILE_SYSTEM_OPTIMIZED).build());
    OzoneVolume s3 = store.getS3Volume();
    s3.createBucket(
        OzoneCluster.S3_BUCKET,
        BucketArgs.newBuilder().setBucketLayout(BucketLayout.OBJECT_STORE).build());
    s3.createBucket(
        OzoneCluster.LINK_BUCKET,
        BucketArgs.newBuilder()
            .setSourceVolume(OzoneCluster.VOLUME)
            .setSourceBucket(OzoneCluster.BUCKET)
            .build());
  }

  private static URI startGateway(OzoneConfiguration cluster) throws IOException {
    OzoneConfiguration conf = new OzoneConfiguration(cluster);
    // The gateway fails to start if its admin pages are turned off.
    for (String listener : List.of("ozone.s3g", "ozone.s3g.webadmin")) {
      conf.set(listener + ".http-address", Loopback.ANY_PORT);
      conf.set(listener + ".http-bind-host", Loopback.HOST);
    }
    OzoneConfigurationHolder.setConfiguration(conf);
    Gateway gateway = new Gateway();
    if (gateway.execute(new String[0]) != 0) {
      throw new IOException("The S3 gateway did not start");
    }
    return Loopback.http(gateway.getHttpAddress().getPort());
  }
}
