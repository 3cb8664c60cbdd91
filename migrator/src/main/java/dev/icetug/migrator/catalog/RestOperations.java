package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.catalog.commit.Serving;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.EnvironmentUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A REST catalog. Its servers differ in what they vend, accept and serve. */
final class RestOperations extends CatalogOperations {
  static final String DELEGATION = "header.X-Iceberg-Access-Delegation";

  /** The catalog property by which a user vouches for a server that icetug does not recognise. */
  static final String KEEPS_FILES = "icetug.drop-keeps-files";

  private static final String USE_S3_TABLES =
      "Define it with type=s3tables, and the table bucket's ARN as its warehouse.";

  private final RESTCatalog rest;
  private final Storage storage;
  private final RestVariant light;

  /**
   * A second client, which asks for credentials and only ever loads. Polaris fails a request that
   * asks for credentials it cannot vend, and fails a registration after making it.
   */
  private final RestVariant vending;

  private volatile boolean asksForCredentials;
  private @Nullable CatalogRules rules;
  private @Nullable RestConfig config;

  RestOperations(RESTCatalog catalog, Map<String, String> properties, Storage storage) {
    super(catalog, properties);
    this.rest = catalog;
    this.storage = storage;
    this.light = RestVariant.light(catalog.name(), properties);
    this.vending = RestVariant.vending(catalog.name(), properties);
    this.asksForCredentials =
        !properties.isEmpty()
            && properties.keySet().stream().noneMatch(DELEGATION::equalsIgnoreCase);
  }

  @Override
  Map<String, String> serverProperties() {
    Map<String, String> added = new HashMap<>(rest.properties());
    added.entrySet().removeAll(properties.entrySet());
    return added;
  }

  @Override
  Table load(TableIdentifier name) {
    if (!asksForCredentials) {
      return rest.loadTable(name);
    }
    try {
      return vending.client().loadTable(name);
    } catch (ForbiddenException mayLoadButNotRead) {
      return rest.loadTable(name);
    } catch (IllegalArgumentException | BadRequestException nothingToVend) {
      Table table = rest.loadTable(name);
      asksForCredentials = false;
      return table;
    }
  }

  @Override
  Optional<String> pointer(TableIdentifier name) {
    // A caller's own catalog is used as it is.
    RESTCatalog client = properties.isEmpty() ? rest : light.client();
    try {
      return Optional.ofNullable(
          operations(client.loadTable(name)).current().metadataFileLocation());
    } catch (NoSuchTableException | NoSuchNamespaceException absent) {
      return Optional.empty();
    }
  }

  /** AWS's servers have one level of namespaces, and refuse to be asked for a second. */
  @Override
  List<Namespace> children(SupportsNamespaces namespaces, Namespace parent) {
    try {
      return namespaces.listNamespaces(parent);
    } catch (BadRequestException | IllegalArgumentException e) {
      if (parent.length() != 1) {
        throw e;
      }
      return List.of();
    }
  }

  @Override
  synchronized CatalogRules rules() {
    if (rules == null) {
      rules = rulesFor(config());
    }
    return rules;
  }

  private synchronized RestConfig config() {
    if (config == null) {
      // A caller's own catalog may have an HTTP client that icetug cannot make.
      config =
          properties.isEmpty()
              ? new RestConfig(rest.properties(), List.of(), false)
              : RestConfig.fetch(rest.name(), properties);
    }
    return config;
  }

  /** Creating a view anew would give it another UUID, and lose its versions. */
  @Override
  Optional<String> whyNoViews() {
    boolean canRegister =
        properties.isEmpty() || config().endpoints().contains(Endpoint.V1_REGISTER_VIEW);
    return canRegister ? Optional.empty() : Optional.of("cannot register existing views");
  }

  private CatalogRules rulesFor(RestConfig config) {
    if (config.isS3Tables()) {
      return refusingAll(
          "the REST endpoint of S3 Tables cannot register an existing table", USE_S3_TABLES);
    }
    if (!config.canRegister() && !config.canCreateByCommit()) {
      return refusingAll(
          "its server cannot register an existing table, nor create one by a commit",
          "Choose another catalog. For Glue, define it with type=glue.");
    }
    if (PolarisRules.recognises(config)) {
      return new PolarisRules(rest, config);
    }
    if (LakekeeperRules.recognises(config)) {
      return new LakekeeperRules(rest);
    }
    if (NessieRules.recognises(config)) {
      // A caller's own catalog shows only the address that it calls.
      String uri = EnvironmentUtil.resolveAll(properties).getOrDefault("uri", config.get("uri"));
      return new NessieRules(rest, new NessieFolders(new NessieApi(rest, uri), storage));
    }
    return CatalogRules.NONE;
  }

  private static CatalogRules refusingAll(String reason, String nextStep) {
    return new CatalogRules() {
      @Override
      public Optional<Objection> checkTable(Candidate table) {
        return CatalogRules.objection(reason, nextStep);
      }
    };
  }

  @Override
  void register(TableIdentifier name, String metadataFile, Optional<EntryTraits> traits) {
    if (rules() instanceof NessieRules nessie) {
      nessie.folders().register(name, metadataFile);
    } else {
      super.register(name, metadataFile, traits);
    }
  }

  boolean canRegister() {
    return config().canRegister();
  }

  Serving serving() {
    return rules().servesHistory() ? Serving.WHOLE : Serving.CURRENT_SNAPSHOT;
  }

  RestCommits commitsTo(TableIdentifier name) {
    return new RestCommits(rest, serving(), name);
  }

  @Override
  Optional<TableMetadata> served(TableIdentifier name) {
    return Optional.of(operations(rest.loadTable(name)).current());
  }

  /** Some servers delete the files of a table that they manage, whatever the drop asks for. */
  @Override
  boolean isKnownToKeepFiles() {
    RestConfig server = config();
    return Boolean.parseBoolean(server.get(KEEPS_FILES))
        || PolarisRules.recognises(server)
        || LakekeeperRules.recognises(server)
        || NessieRules.recognises(server);
  }

  @Override
  void requireRenamable(TableIdentifier name) {
    List<Endpoint> endpoints = config().endpoints();
    if (!endpoints.isEmpty() && !endpoints.contains(Endpoint.V1_RENAME_TABLE)) {
      throw new IcetugException(
          ErrorCode.CATALOG_CANNOT_RENAME,
          name.toString(),
          "The server of %s cannot rename a table, so it cannot shut out the writers of %s."
              .formatted(rest.name(), name),
          "Stop the writers, move the table without retiring it, and drop the entry yourself.");
    }
  }

  @Override
  void requireDroppable(TableIdentifier name) {
    if (config().isS3Tables()) {
      throw new IcetugException(
          ErrorCode.CATALOG_REFUSES,
          name.toString(),
          "The catalog %s is a table bucket of S3 Tables, where dropping %s would delete its files."
              .formatted(rest.name(), name),
          "Move the table without retiring it, and drop it yourself once you no longer need its"
              + " files.");
    }
    drops();
  }

  @Override
  void requireViewDroppable(TableIdentifier name) {
    drops();
  }

  private RestDrops drops() {
    return new RestDrops(rest);
  }

  @Override
  boolean drop(TableIdentifier name) {
    requireDroppable(name);
    if (config().canUnregister()) {
      try {
        return drops().unregisterTable(name);
      } catch (BadRequestException | IllegalArgumentException | ForbiddenException e) {
        // Unity Catalog unregisters only the tables that it manages.
        LoggerFactory.getLogger(RestOperations.class).debug("Cannot unregister {}", name, e);
      }
    }
    return drops().dropTable(name);
  }

  @Override
  boolean dropView(TableIdentifier name) {
    return drops().dropView(name);
  }

  /** A REST commit cannot name a file. {@link CommittedEntry} sends what the file holds. */
  @Override
  boolean canCommitExistingFile() {
    return false;
  }

  /**
   * Polaris before 1.6 can neither overwrite an entry nor hold two for one folder. The waiting
   * entry has no commit that the new file lacks, and after a kill the next run registers the table
   * anew.
   */
  @Override
  void registerInPlaceOf(CatalogEntry waiting, String metadataFile, RuntimeException refusal) {
    try {
      super.registerInPlaceOf(waiting, metadataFile, refusal);
    } catch (ForbiddenException e) {
      String message = String.valueOf(e.getMessage());
      if (!message.contains("conflicts with existing")
          || !message.contains(Locations.trim(rest.loadTable(waiting.name()).location()))) {
        throw e;
      }
      // A server that can overwrite, and failed to, must not lose the entry's grants for it.
      if (!(refusal instanceof AlreadyExistsException)) {
        throw refusal;
      }
      drop(waiting.name());
      registerOrRestore(TemporaryName.original(waiting.name()), metadataFile, waiting.pointer());
    }
  }

  private void registerOrRestore(TableIdentifier name, String metadataFile, String earlierFile) {
    try {
      rest.registerTable(name, metadataFile);
    } catch (RuntimeException e) {
      try {
        rest.registerTable(name, earlierFile);
      } catch (RuntimeException again) {
        e.addSuppressed(again);
      }
      throw e;
    }
  }

  @Override
  void close() {
    light.close();
    vending.close();
  }
}
