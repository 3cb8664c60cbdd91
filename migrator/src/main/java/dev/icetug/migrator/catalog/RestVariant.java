package dev.icetug.migrator.catalog;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A further client of a REST catalog, with other properties. It connects on first use. */
final class RestVariant implements AutoCloseable {
  private final String name;
  private final Map<String, String> properties;
  private @Nullable RESTCatalog client;

  private RestVariant(String name, Map<String, String> properties) {
    this.name = name;
    this.properties = properties;
  }

  /** Asks for credentials with each table. */
  static RestVariant vending(String name, Map<String, String> properties) {
    Map<String, String> asking = new HashMap<>(properties);
    asking.put(RestOperations.DELEGATION, "vended-credentials");
    return new RestVariant(name, asking);
  }

  /**
   * Costs the server least: it loads only the snapshots of branches and tags, without credentials.
   */
  static RestVariant light(String name, Map<String, String> properties) {
    Map<String, String> sparing = new HashMap<>(properties);
    sparing.keySet().removeIf(RestOperations.DELEGATION::equalsIgnoreCase);
    sparing.put("snapshot-loading-mode", "refs");
    return new RestVariant(name, sparing);
  }

  synchronized RESTCatalog client() {
    if (client == null) {
      RESTCatalog connected = new RESTCatalog();
      connected.initialize(name, properties);
      client = connected;
    }
    return client;
  }

  @Override
  public synchronized void close() {
    try {
      if (client != null) {
        client.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(RestVariant.class).debug("Cannot close the catalog {}", name, e);
    }
  }
}
