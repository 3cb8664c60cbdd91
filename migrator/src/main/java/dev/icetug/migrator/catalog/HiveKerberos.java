package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.hadoop.TimeLimit;
import java.io.IOException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.Objects;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Finds out why a connection to a Kerberized metastore failed. Hive's client only logs the cause,
 * and throws "GSS initiate failed" or a {@code NullPointerException}.
 */
final class HiveKerberos {
  private static final String SASL = "hive.metastore.sasl.enabled";
  private static final String PRINCIPAL = "hive.metastore.kerberos.principal";
  private static final String SET_PRINCIPAL =
      "Set %s to the metastore's principal, such as hive/_HOST@REALM.".formatted(PRINCIPAL);

  private final HiveConf conf;
  private final String uris;

  HiveKerberos(HiveConf conf) {
    this.conf = conf;
    this.uris = conf.getVar(HiveConf.ConfVars.METASTOREURIS);
  }

  boolean isEnabled() {
    return conf.getBoolean(SASL, false);
  }

  /** A Kerberized metastore hangs up on a client that does not begin with SASL. */
  IcetugException explainHangUp(Exception failure) {
    return error(
            "it did not answer: " + IcetugException.reason(failure),
            TimeLimit.nextStep(
                failure,
                "Check the metastore. If it requires Kerberos, set %s=true and %s."
                    .formatted(SASL, PRINCIPAL)))
        .causedBy(failure);
  }

  IcetugException explain(Exception failure) {
    return diagnose(failure).causedBy(failure);
  }

  private IcetugException diagnose(Exception failure) {
    String principal = conf.getTrimmed(PRINCIPAL, "");
    if (principal.isEmpty()) {
      return error(PRINCIPAL + " is not set", SET_PRINCIPAL);
    }
    if (!principal.matches("[^/@]+/[^/@]+@[^/@]+")) {
      return error("the principal %s lacks a host or a realm".formatted(principal), SET_PRINCIPAL);
    }
    if (!UserGroupInformation.isSecurityEnabled()) {
      return error(
          "hadoop.security.authentication is not kerberos",
          "Set it, or point HADOOP_CONF_DIR at the cluster's settings.");
    }
    try {
      UserGroupInformation user = UserGroupInformation.getCurrentUser();
      if (!user.hasKerberosCredentials()) {
        return error("there is no Kerberos ticket", "Run kinit, or give --keytab and --principal.");
      }
      String host = URI.create(uris.split(",", 2)[0].strip()).getHost();
      principal = SecurityUtil.getServerPrincipal(principal, host);
      requestTicket(user, principal);
    } catch (IOException e) {
      // The causes below the first describe the decoding of the KDC's reply.
      return error(
          "no ticket for %s could be had: %s"
              .formatted(principal, Objects.requireNonNullElse(e.getCause(), e).getMessage()),
          "Check %s and the KDC. If your own ticket has ended, run kinit or give --keytab."
              .formatted(PRINCIPAL));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return error(
        "it failed in spite of a ticket for %s: %s"
            .formatted(principal, IcetugException.reason(failure)),
        "Check that the metastore is running as that principal, and with the same"
            + " hadoop.rpc.protection.");
  }

  /** Makes the first message of a handshake, which needs the KDC but not the metastore. */
  private static void requestTicket(UserGroupInformation user, String principal)
      throws IOException, InterruptedException {
    String[] parts = principal.split("[/@]", -1);
    PrivilegedExceptionAction<byte[]> firstMessage =
        () -> {
          SaslClient client =
              Sasl.createSaslClient(
                  new String[] {"GSSAPI"}, null, parts[0], parts[1], Map.of(), null);
          try {
            return client.evaluateChallenge(new byte[0]);
          } finally {
            client.dispose();
          }
        };
    user.doAs(firstMessage);
  }

  private IcetugException error(String cause, String nextStep) {
    return new IcetugException(
        ErrorCode.CATALOG_FAILURE,
        uris,
        "Cannot connect to the metastore at %s: %s.".formatted(uris, cause),
        nextStep);
  }
}
