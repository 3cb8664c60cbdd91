package dev.icetug.core.storage.hadoop;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The connected catalogs that can vend keys. S3A makes a provider by its class name, so it looks
 * here.
 */
public final class CredentialIssuers {
  /** Gives a table's settings, each under {@link CatalogCredentials#VENDED}. */
  public interface Issuer {
    Map<String, String> vend(String table);
  }

  private static final Map<String, Issuer> BY_ID = new ConcurrentHashMap<>();

  private CredentialIssuers() {}

  public static void add(String id, Issuer issuer) {
    BY_ID.put(id, issuer);
  }

  public static void remove(String id) {
    BY_ID.remove(id);
  }

  /** Empty once the catalog is closed. */
  public static Map<String, String> vend(String id, String table) {
    return BY_ID.getOrDefault(id, unused -> Map.of()).vend(table);
  }
}
