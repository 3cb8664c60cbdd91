package dev.icetug.migrator.catalog;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthSession;

/**
 * The connection and session of Iceberg's REST client, for requests that it has no method for. They
 * are private to it, but a second connection could not copy a caller's HTTP client or the user whom
 * a session acts for.
 */
final class RestSession {
  private final RESTClient client;
  private final ResourcePaths paths;
  private final AuthManager auth;
  private final AuthSession catalogSession;
  private final SessionCatalog.SessionContext user;
  private final Supplier<Map<String, String>> mutationHeaders;

  @SuppressWarnings("unchecked")
  RestSession(RESTCatalog catalog) {
    Object sessions = new PrivateField(RESTCatalog.class, "sessionCatalog").read(catalog);
    this.user =
        (SessionCatalog.SessionContext)
            new PrivateField(RESTCatalog.class, "context").read(catalog);
    this.client = (RESTClient) read(sessions, "client");
    this.paths = (ResourcePaths) read(sessions, "paths");
    this.auth = (AuthManager) read(sessions, "authManager");
    this.catalogSession = (AuthSession) read(sessions, "catalogAuth");
    this.mutationHeaders = (Supplier<Map<String, String>>) read(sessions, "mutationHeaders");
  }

  private static Object read(Object sessions, String field) {
    return new PrivateField(RESTSessionCatalog.class, field).read(sessions);
  }

  RESTClient client() {
    return client.withAuthSession(auth.contextualSession(user, catalogSession));
  }

  ResourcePaths paths() {
    return paths;
  }

  /** For one request that changes something. They may hold an idempotency key. */
  Map<String, String> mutationHeaders() {
    return mutationHeaders.get();
  }
}
