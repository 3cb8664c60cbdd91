package dev.icetug.servers.hadoop;

import dev.icetug.servers.Loopback;
import dev.icetug.servers.ServerMain;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.client.KrbClient;
import org.apache.kerby.kerberos.kerb.client.KrbConfig;

/** Serves a KDC and an HDFS that requires it. Answers with a client's settings and credentials. */
public final class KerberosMain {
  private static final String USER = "alice";
  private static final String SERVICE = "hdfs/localhost";
  private static final String WEB = "HTTP/localhost";
  private static final String METASTORE = "hive/localhost";

  private KerberosMain() {}

  public static void main(String[] args) {
    ServerMain.serve((folder, options) -> start(folder));
  }

  private static Map<String, String> start(Path folder) throws Exception {
    Properties kdcConf = MiniKdc.createConf();
    kdcConf.setProperty(MiniKdc.KDC_BIND_ADDRESS, Loopback.HOST);
    // A client may ask for a ticket that ends within seconds.
    kdcConf.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    MiniKdc kdc = new MiniKdc(kdcConf, Files.createDirectories(folder.resolve("kdc")).toFile());
    kdc.start();
    File serviceKeytab = folder.resolve("hdfs.keytab").toFile();
    File userKeytab = folder.resolve(USER + ".keytab").toFile();
    File metastoreKeytab = folder.resolve("hive.keytab").toFile();
    File ticketCache = folder.resolve(USER + ".ccache").toFile();
    kdc.createPrincipal(serviceKeytab, SERVICE, WEB);
    kdc.createPrincipal(userKeytab, USER);
    kdc.createPrincipal(metastoreKeytab, METASTORE);
    String realm = "@" + kdc.getRealm();
    kinit(kdc, USER + realm, userKeytab, ticketCache);

    Map<String, String> answer = new HashMap<>();
    answer.put("hadoop.security.authentication", "kerberos");
    answer.put("dfs.namenode.kerberos.principal", SERVICE + realm);
    answer.put("dfs.data.transfer.protection", "authentication");
    answer.putAll(startHdfs(folder, answer, realm, serviceKeytab));
    // Even a local MapReduce job names a renewer for its delegation tokens.
    answer.put("yarn.resourcemanager.principal", SERVICE + realm);
    answer.put("kerberos.conf", kdc.getKrb5conf().getAbsolutePath());
    answer.put("kerberos.principal", USER + realm);
    answer.put("kerberos.keytab", userKeytab.getPath());
    answer.put("kerberos.ticket-cache", ticketCache.getPath());
    answer.put("kerberos.metastore-principal", METASTORE + realm);
    answer.put("kerberos.metastore-keytab", metastoreKeytab.getPath());
    return answer;
  }

  private static Map<String, String> startHdfs(
      Path folder, Map<String, String> security, String realm, File keytab) throws IOException {
    Configuration conf = new HdfsConfiguration();
    security.forEach(conf::set);
    conf.set("dfs.namenode.keytab.file", keytab.getPath());
    conf.set("dfs.datanode.keytab.file", keytab.getPath());
    conf.set("dfs.datanode.kerberos.principal", SERVICE + realm);
    conf.set("dfs.web.authentication.kerberos.principal", WEB + realm);
    conf.setBoolean("dfs.block.access.token.enable", true);
    conf.set("hadoop.proxyuser.hive.hosts", "*");
    conf.set("hadoop.proxyuser.hive.users", "*");
    // Otherwise the datanode insists on privileged ports or on HTTPS.
    conf.setBoolean("ignore.secure.ports.for.testing", true);
    UserGroupInformation.setConfiguration(conf);
    Map<String, String> client = Hdfs.start(folder, conf);

    FileSystem hdfs = FileSystem.get(conf);
    var home = new org.apache.hadoop.fs.Path("/user", USER);
    hdfs.mkdirs(home);
    hdfs.setOwner(home, USER, USER);
    return client;
  }

  private static void kinit(MiniKdc kdc, String principal, File keytab, File cache)
      throws KrbException {
    KrbClient client = new KrbClient(new KrbConfig());
    client.setKdcRealm(kdc.getRealm());
    client.setKdcHost(Loopback.HOST);
    client.setKdcTcpPort(kdc.getPort());
    client.setAllowUdp(false);
    client.init();
    client.storeTicket(client.requestTgt(principal, keytab), cache);
  }
}
