package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** HDFS that accepts only Kerberos, its KDC, and one ordinary user. */
public final class KerberizedHdfs implements AutoCloseable {
  private static final String KERBEROS = "kerberos.";

  private final ServerJvm jvm;
  private final Path confDir;

  private KerberizedHdfs(Path folder) throws IOException {
    jvm = ServerJvm.start("hadoop", "dev.icetug.servers.hadoop.KerberosMain", folder, Map.of());
    confDir = SiteFiles.write(folder.resolve("conf"), clientSettings(jvm));
  }

  public static KerberizedHdfs start(Path folder) throws IOException {
    return new KerberizedHdfs(folder);
  }

  /** The root of HDFS, without a final slash. */
  public URI uri() {
    return URI.create(jvm.get("fs.defaultFS"));
  }

  public Map<String, String> settings() {
    return clientSettings(jvm);
  }

  /** The {@link #settings} as site files. */
  public Path confDir() {
    return confDir;
  }

  /** For the client's {@code java.security.krb5.conf} system property. */
  public Path krb5Conf() {
    return Path.of(jvm.get(KERBEROS + "conf"));
  }

  /** The user, who may write only under {@code /user/alice} and {@code /tmp}. */
  public String principal() {
    return jvm.get(KERBEROS + "principal");
  }

  public Path keytab() {
    return Path.of(jvm.get(KERBEROS + "keytab"));
  }

  /** What {@code kinit} would leave, for the client's {@code KRB5CCNAME}. */
  public Path ticketCache() {
    return Path.of(jvm.get(KERBEROS + "ticket-cache"));
  }

  /** A service that may act on HDFS for any user. */
  public String metastorePrincipal() {
    return jvm.get(KERBEROS + "metastore-principal");
  }

  Path metastoreKeytab() {
    return Path.of(jvm.get(KERBEROS + "metastore-keytab"));
  }

  public Path log() {
    return jvm.process().log();
  }

  @Override
  public void close() {
    jvm.process().close();
  }

  private static Map<String, String> clientSettings(ServerJvm jvm) {
    return jvm.answer().entrySet().stream()
        .filter(entry -> !entry.getKey().startsWith(KERBEROS))
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
