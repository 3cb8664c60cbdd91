package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.TemporaryFolder;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.hadoop.CatalogCredentials;
import dev.icetug.core.storage.hadoop.CredentialIssuers;
import dev.icetug.core.storage.hadoop.TimeLimit;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.slf4j.LoggerFactory;

/** One catalog, with the few operations that a move needs. None of them deletes a file. */
public final class TableCatalog implements AutoCloseable {
  private final CatalogSpec spec;
  private final String storageId = UUID.randomUUID().toString();
  private final Catalog catalog;
  private final CatalogOperations operations;

  private final Storage storage;
  private final Set<Namespace> knownNamespaces = new HashSet<>();

  /**
   * Connects. The storage should have the {@link CatalogSpec#storageSettings} of the same catalog.
   */
  public TableCatalog(CatalogSpec spec, Storage storage) {
    this.spec = spec;

    CatalogFileIO.STORAGES.put(storageId, storage);
    try {
      CatalogClient client = call("connect", () -> CatalogClient.connect(spec, storage, storageId));
      this.catalog = client.catalog();
      this.operations =
          call("connect", () -> CatalogOperations.of(catalog, client.properties(), storage));
      this.storage = withServersWriteSettings(storage);
    } catch (IcetugException e) {
      CatalogFileIO.STORAGES.remove(storageId);
      throw e;
    }
    CredentialIssuers.add(
        storageId,
        table ->
            call("vend credentials for " + table, () -> operations.vend(TableNames.parse(table))));
    requireKnownName();
  }

  private void requireKnownName() {
    try {
      operations.requireKnownName(name());
    } catch (RuntimeException e) {
      close();
      throw explain("connect", e);
    }
  }

  private Storage withServersWriteSettings(Storage given) {
    Map<String, String> settings = S3Properties.asWriteSettings(operations.serverProperties());
    // A key belongs to its kind of encryption, so the user's choice of that replaces both.
    if (given.settings().values().containsKey("fs.s3a.encryption.algorithm")) {
      settings.remove("fs.s3a.encryption.key");
    }
    settings.keySet().removeAll(given.settings().values().keySet());
    return given.withSettings(settings);
  }

  /**
   * The storage that it was given, with any encryption, ACL or storage class that its server asks
   * for.
   */
  public Storage storage() {
    return storage;
  }

  /** The server's S3 properties that have no effect on how icetug reaches files. */
  List<String> ignoredServerProperties() {
    return S3Properties.ignored(operations.serverProperties());
  }

  public CatalogSpec spec() {
    return spec;
  }

  public String name() {
    return spec.name();
  }

  /** JDBC catalogs are one if they select the same rows, and others if they have one label. */
  boolean isSameAs(TableCatalog other) {
    if (operations instanceof JdbcOperations rows
        && other.operations instanceof JdbcOperations others) {
      return call("look at its database", () -> rows.hasSameRowsAs(others));
    }
    return name().equals(other.name());
  }

  /**
   * A Hadoop catalog has no entries, only folders, so dropping a table from it deletes the files.
   */
  public boolean isFolderBased() {
    return operations instanceof HadoopOperations;
  }

  /**
   * Fails unless the catalog answers, if only with a refusal. Most clients connect only on first
   * use.
   */
  public void checkReachable() {
    try {
      hasNamespace(Namespace.of("default"));
    } catch (IcetugException e) {
      if (IcetugException.causes(e).stream().noneMatch(operations::isDenial)) {
        throw e;
      }
    }
  }

  public boolean hasNamespace(Namespace namespace) {
    return !(catalog instanceof SupportsNamespaces namespaces)
        || call("look for a namespace", () -> namespaces.namespaceExists(namespace));
  }

  /** The names of all tables and views in a namespace and below it. The root stands for all. */
  public List<TableIdentifier> list(Namespace namespace) {
    Set<TableIdentifier> names = new LinkedHashSet<>();
    for (Namespace each : namespacesFrom(namespace)) {
      names.addAll(listOne(each));
    }
    return List.copyOf(names);
  }

  List<TableIdentifier> listOne(Namespace namespace) {
    return call("list " + namespace, () -> operations.list(namespace));
  }

  /** A namespace, unless it is the root, and all below it. */
  List<Namespace> namespacesFrom(Namespace parent) {
    List<Namespace> all = new ArrayList<>(parent.isEmpty() ? List.of() : List.of(parent));
    if ((parent.isEmpty() || operations.hasNestedNamespaces())
        && catalog instanceof SupportsNamespaces namespaces) {
      for (Namespace child :
          call("list its namespaces", () -> operations.children(namespaces, parent))) {
        if (child.length() > parent.length()
            && !Arrays.asList(child.levels()).contains("_icetug")) {
          all.addAll(namespacesFrom(child));
        }
      }
    }
    return all;
  }

  /** Nothing for a name that is free, a view, or a table of another format. */
  public Optional<CatalogEntry> find(TableIdentifier table) {
    return call("load " + table, () -> operations.find(table)).map(this::renewable);
  }

  /** The pointer that {@link #find} would give, at less cost and without credentials. */
  public Optional<String> pointer(TableIdentifier table) {
    return call("load " + table, () -> operations.pointer(table));
  }

  /** The pointer that came with the latest listing, if one did. Each is given only once. */
  public Optional<String> listedPointer(TableIdentifier table) {
    return operations.listedPointer(table);
  }

  /** Says where to get fresh credentials in place of those that came with an entry. */
  private CatalogEntry renewable(CatalogEntry entry) {
    if (entry.settings().keySet().stream()
            .noneMatch(key -> key.endsWith(CatalogCredentials.ACCESS_KEY))
        && !entry.settings().containsKey(CatalogCredentials.VENDED + CatalogCredentials.TABLE)) {
      return entry;
    }
    Map<String, String> settings = new HashMap<>(entry.settings());
    settings.put(CatalogCredentials.VENDED + CatalogCredentials.ISSUER, storageId);
    settings.put(
        CatalogCredentials.VENDED + CatalogCredentials.TABLE, TableNames.quoted(entry.name()));
    return new CatalogEntry(entry.name(), entry.pointer(), settings);
  }

  /**
   * The table as readers get it, from a catalog that does not simply hand them its metadata file.
   */
  public Optional<TableMetadata> served(TableIdentifier table) {
    return call("load " + table, () -> operations.served(table));
  }

  /** False for a REST server that icetug does not recognise, unless the user vouches for it. */
  public boolean isKnownToKeepFiles() {
    return call("look at its settings", operations::isKnownToKeepFiles);
  }

  /**
   * Refuses to drop the entry of a table whose files are also those of its copy, unless they are
   * sure to stay.
   */
  public void requireFilesKept(TableIdentifier table) {
    if (!isKnownToKeepFiles()) {
      throw new IcetugException(
          ErrorCode.CATALOG_REFUSES,
          table.toString(),
          "%s and its copy have the same data files, and icetug does not know whether the server of the catalog %s deletes the files of a table that is dropped."
              .formatted(table, name()),
          "If a drop without purge keeps them, add %s.%s=true to the catalog's definition. Otherwise move the table to other storage."
              .formatted(name(), RestOperations.KEEPS_FILES));
    }
  }

  /** What dropping an entry loses, that registering the table again does not bring back. */
  public Optional<String> lostByDropping() {
    return operations.lostByDropping();
  }

  /** What a name is that {@link #find} does not find, such as a view; nothing if it is free. */
  public Optional<OtherEntry> describeOther(TableIdentifier table) {
    return call("look at " + table, () -> operations.describeOther(table));
  }

  /** The folders that hold the files of a table of another format. */
  public List<String> foldersOfOther(TableIdentifier table) {
    return call("look at " + table, () -> operations.foldersOfOther(table));
  }

  /** Adds an entry, and any namespace that it needs. */
  public void register(TableIdentifier table, String metadataFile, Optional<EntryTraits> traits) {
    createNamespaces(table.namespace());
    callToChange(
        "register " + table,
        () -> {
          operations.register(table, metadataFile, traits);
          return true;
        });
  }

  /** What an entry holds that a new entry of the same table should have too. */
  public Optional<EntryTraits> traitsOf(TableIdentifier table) {
    return call("look at " + table, () -> operations.traitsOf(table));
  }

  synchronized void createNamespaces(Namespace namespace) {
    if (!(catalog instanceof SupportsNamespaces namespaces)) {
      return;
    }
    for (int depth = 1; depth <= namespace.length(); depth++) {
      Namespace level = Namespace.of(Arrays.copyOf(namespace.levels(), depth));
      if (!knownNamespaces.contains(level) && !hasNamespace(level)) {
        try {
          operations.createNamespace(namespaces, level, Map.of());
        } catch (AlreadyExistsException raced) {
          LoggerFactory.getLogger(TableCatalog.class)
              .debug("{} was created meanwhile", level, raced);
        } catch (RuntimeException e) {
          throw explain("create the namespace " + level, e);
        }
      }
      knownNamespaces.add(level);
    }
  }

  /**
   * Points an entry at another file. Returns false, and changes nothing, if it was committed to.
   */
  public boolean advance(CatalogEntry entry, String metadataFile) {
    return change("update", entry.name(), () -> operations.advance(entry, metadataFile));
  }

  /**
   * Drops an entry, never its files. Returns false, and changes nothing, if it was committed to.
   */
  public boolean dropIfUnchanged(CatalogEntry entry) {
    entry.requireFilesSurviveDrop();
    return change("drop", entry.name(), () -> operations.dropIfUnchanged(entry));
  }

  /** Refuses an entry that cannot be renamed or dropped without harm. */
  public void requireRenamable(TableIdentifier table) {
    call(
        "look at " + table,
        () -> {
          operations.requireRenamable(table);
          operations.requireDroppable(table);
          return true;
        });
  }

  public void rename(TableIdentifier from, TableIdentifier to) {
    createNamespaces(to.namespace());
    change(
        "rename",
        from,
        () -> {
          operations.rename(from, to);
          return true;
        });
  }

  /** After a failure, puts the entry back if it can, and otherwise says where it may be. */
  private boolean change(String verb, TableIdentifier table, BooleanSupplier operation) {
    try {
      return operation.getAsBoolean();
    } catch (UnsupportedOperationException e) {
      throw cannotRename(verb, table, e);
    } catch (RuntimeException | LinkageError e) {
      IcetugException failure = explainChange(verb + " " + table, e);
      throw failure.withNextStep(
          (leftoverAdvice(table, failure) + " " + failure.nextStep()).strip());
    }
  }

  IcetugException cannotRename(
      String verb, TableIdentifier table, UnsupportedOperationException e) {
    return new IcetugException(
            ErrorCode.CATALOG_CANNOT_RENAME,
            table.toString(),
            "The catalog %s cannot %s %s without the risk of losing a commit: %s."
                .formatted(name(), verb, table, IcetugException.reason(e)),
            "Stop its writers and change the entry yourself, or use a catalog that can rename.")
        .causedBy(e);
  }

  private String leftoverAdvice(TableIdentifier table, IcetugException failure) {
    try {
      return new TemporaryEntries(this)
          .recover(table, new Warnings())
          .map(left -> "An entry is left under the name %s.".formatted(left))
          .orElse("");
    } catch (IcetugException e) {
      failure.addSuppressed(e);
      String state =
          operations instanceof GlueOperations
              ? "frozen, with its pointer in the parameter icetug.metadata_location"
              : "under the name %s or %s"
                  .formatted(TemporaryName.RETIRING.of(table), TemporaryName.REPLACING.of(table));
      return "The entry may be left %s; the same command restores it.".formatted(state);
    }
  }

  CatalogOperations operations() {
    return operations;
  }

  /** For a caller that commits new versions of a table, inside {@link #call}. */
  public TableOperations tableOperations(TableIdentifier table) {
    return call("load " + table, () -> operations.tableOperations(table));
  }

  /** Turns whatever the catalog's client throws into a message. */
  public <T> T call(String what, Supplier<T> operation) {
    try {
      return operation.get();
    } catch (RuntimeException | LinkageError e) {
      throw explain(what, e);
    }
  }

  /** Like {@link #call}, for an operation that changes the catalog. */
  <T> T callToChange(String what, Supplier<T> operation) {
    try {
      return operation.get();
    } catch (RuntimeException | LinkageError e) {
      throw explainChange(what, e);
    }
  }

  private IcetugException explainChange(String what, Throwable failure) {
    return explain(what, failure, TimeLimit.ranOut(failure));
  }

  private IcetugException explain(String what, Throwable failure) {
    return explain(what, failure, /* changeTimedOut= */ false);
  }

  private IcetugException explain(String what, Throwable failure, boolean changeTimedOut) {
    // SQLite's driver unpacks a native library, and says only that it found none.
    if (IcetugException.causes(failure).stream()
            .anyMatch(cause -> cause.getClass().getName().startsWith("org.sqlite."))
        && TemporaryFolder.isUnusable()) {
      return TemporaryFolder.failure(failure);
    }
    ErrorCode code =
        failure instanceof CommitFailedException
            ? ErrorCode.POINTER_MOVED
            : ErrorCode.CATALOG_FAILURE;
    String outcome =
        changeTimedOut
                || IcetugException.causes(failure).stream()
                    .anyMatch(CommitStateUnknownException.class::isInstance)
            ? " The change may have been made all the same."
            : "";
    return IcetugException.diagnosed(failure)
        .orElseGet(
            () ->
                new IcetugException(
                        code,
                        name(),
                        "The catalog %s failed to %s: %s.%s"
                            .formatted(name(), what, IcetugException.reason(failure), outcome),
                        TimeLimit.nextStep(failure, "Check the catalog and run the command again."))
                    .causedBy(failure));
  }

  @Override
  public void close() {
    CatalogFileIO.STORAGES.remove(storageId);
    CredentialIssuers.remove(storageId);
    storage.close();
    operations.close();
    try {
      if (spec.given().isEmpty() && catalog instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(TableCatalog.class).debug("Cannot close the catalog {}", name(), e);
    }
  }
}
