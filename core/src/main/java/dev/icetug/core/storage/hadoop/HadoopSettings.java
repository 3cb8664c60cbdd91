package dev.icetug.core.storage.hadoop;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Login;
import dev.icetug.core.location.Locations;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.LoggerFactory;

/** Builds Hadoop's configuration from {@link StoreSettings}. */
public final class HadoopSettings {
  public static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";

  /** The settings behind {@code --keytab} and {@code --principal}. */
  public static final String KEYTAB = "icetug.kerberos.keytab";

  public static final String PRINCIPAL = "icetug.kerberos.principal";

  private static boolean loggedIn;

  /** Used where the user sets nothing. Composite CRCs compare across block sizes and stores. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "dfs.checksum.combine.mode", "COMPOSITE_CRC",
          "ozone.client.checksum.type", "CRC32C",
          "ipc.client.connect.max.retries.on.timeouts", "3",
          "fs.s3.impl", S3A,
          "fs.s3n.impl", S3A,
          "fs.s3a.aws.credentials.provider",
              CatalogCredentials.KEY_PROVIDERS
                  + ",software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider",
          // Keys that were written through ofs have no ETag.
          "fs.s3a.input.stream.type", "classic",
          "fs.s3a.change.detection.version.required", "false",
          "fs.s3a.audit.enabled", "false");

  private HadoopSettings() {}

  public static Configuration load(StoreSettings settings) {
    Configuration conf = new Configuration();
    for (Path file : settings.allFiles()) {
      try {
        conf.addResource(new ByteArrayInputStream(Files.readAllBytes(file)), file.toString());
        conf.size();
      } catch (IOException | RuntimeException e) {
        throw new IcetugException(
                ErrorCode.BAD_INPUT_FILE,
                file.toString(),
                "Cannot read the Hadoop settings in %s%s: %s."
                    .formatted(file, lineOf(e), IcetugException.reason(e)),
                "Correct the file or its path.")
            .causedBy(e);
      }
    }
    settings.values().forEach(conf::set);
    CatalogCredentials.apply(settings, conf);
    DEFAULTS.forEach((key, value) -> setDefault(conf, key, value));
    TimeLimit.of(conf).forStores().forEach((key, value) -> setDefault(conf, key, value));
    CatalogCredentials.assumeRole(conf);
    Stream.of("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
        .map(System::getenv)
        .filter(Objects::nonNull)
        .forEach(url -> setDefault(conf, "fs.s3a.endpoint", url));
    Stream.of("AWS_REGION", "AWS_DEFAULT_REGION")
        .map(System::getenv)
        .filter(Objects::nonNull)
        .forEach(region -> setDefault(conf, "fs.s3a.endpoint.region", region));
    String endpoint = conf.getTrimmed("fs.s3a.endpoint", "");
    if (!endpoint.isEmpty() && !endpoint.contains("amazonaws.")) {
      // Ozone's gateway and MinIO seldom have a host name for each bucket.
      setDefault(conf, "fs.s3a.path.style.access", "true");
    }
    return conf;
  }

  /** Empty unless the failure is one of the XML's syntax. */
  private static String lineOf(Exception failure) {
    for (Throwable cause : IcetugException.causes(failure)) {
      if (cause instanceof XMLStreamException syntax && syntax.getLocation() != null) {
        return ", line " + syntax.getLocation().getLineNumber();
      }
    }
    return "";
  }

  /** Makes Hadoop's one login of the process with these settings, if they ask for Kerberos. */
  public static synchronized void logIn(Configuration conf) {
    if (SecurityUtil.getAuthenticationMethod(conf)
        == UserGroupInformation.AuthenticationMethod.SIMPLE) {
      return;
    }
    String keytab = conf.get(KEYTAB);
    if (keytab != null && !loggedIn) {
      logInFromKeytab(conf, keytab, conf.get(PRINCIPAL, ""));
      loggedIn = true;
    } else if (!UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.setConfiguration(conf);
      UserGroupInformation.setLoginUser(null);
    }
    try {
      Login.note(UserGroupInformation.getLoginUser().getUserName());
    } catch (IOException e) {
      // The first request fails on the same cause, and its message names the store.
      LoggerFactory.getLogger(HadoopSettings.class).debug("Cannot log in", e);
    }
  }

  /** Hadoop then gets a new ticket from the keytab before the old one ends. */
  private static void logInFromKeytab(Configuration conf, String keytab, String principal) {
    conf.setBoolean("hadoop.kerberos.keytab.login.autorenewal.enabled", true);
    UserGroupInformation.setConfiguration(conf);
    try {
      UserGroupInformation.loginUserFromKeytab(principal, keytab);
    } catch (IOException e) {
      throw new IcetugException(
              ErrorCode.STORAGE_FAILURE,
              keytab,
              "Cannot log in as %s with the keytab %s: %s."
                  .formatted(principal, keytab, IcetugException.reason(e)),
              "Check with klist -k that it holds that principal, and that the KDC can be reached.")
          .causedBy(e);
    }
  }

  /**
   * Under {@code hadoop jar} the cluster's Hadoop is used, which may be older than icetug's own.
   */
  public static void requireRelease34(String forWhat) {
    String release = org.apache.hadoop.util.VersionInfo.getVersion();
    if (release.matches("(2|3\\.[0-3])\\..*")) {
      throw new IcetugException(
          ErrorCode.STORAGE_FAILURE,
          "",
          "%s needs Hadoop 3.4 or later, and this is Hadoop %s.".formatted(forWhat, release),
          "Use the tarball, by itself or as hadoop iceberg: it brings its own client.");
    }
  }

  private static void setDefault(Configuration conf, String key, String value) {
    if (!isSetByUser(conf, key)) {
      conf.set(key, value);
    }
  }

  public static boolean isSetByUser(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return sources != null && !sources[sources.length - 1].endsWith("-default.xml");
  }

  /** The three-part constructor takes the path as it stands, with any colon, space or percent. */
  public static org.apache.hadoop.fs.Path path(String address) {
    String scheme = Locations.scheme(address);
    String authority = Locations.authority(address);
    String path = Locations.path(address);
    return new org.apache.hadoop.fs.Path(
        scheme.isEmpty() ? "file" : scheme,
        authority.isEmpty() ? null : authority,
        path.isEmpty() ? "/" : path);
  }
}
