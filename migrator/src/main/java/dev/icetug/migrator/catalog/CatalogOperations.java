package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.hadoop.TimeLimit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.view.BaseView;
import org.slf4j.LoggerFactory;

/**
 * How a kind of catalog finds, moves, renames and drops an entry without losing a commit. This
 * class needs only a rename that the server makes in one step, as JDBC and REST catalogs do.
 */
class CatalogOperations {
  final Catalog catalog;

  /** Empty for a caller's own catalog. */
  final Map<String, String> properties;

  CatalogOperations(Catalog catalog, Map<String, String> properties) {
    this.catalog = catalog;
    this.properties = properties;
  }

  /** Hive's and Glue's classes are compared by name, because their jars may be absent. */
  static CatalogOperations of(Catalog catalog, Map<String, String> properties, Storage storage) {
    for (Class<?> type = catalog.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals("org.apache.iceberg.hive.HiveCatalog")) {
        return new HiveOperations(catalog, properties);
      }
      if (type.getName().equals("org.apache.iceberg.aws.glue.GlueCatalog")) {
        return new GlueOperations(catalog, properties);
      }
    }
    if (catalog instanceof S3TablesCatalog tables) {
      return new S3TablesOperations(tables, properties);
    }
    if (catalog instanceof JdbcCatalog jdbc) {
      return new JdbcOperations(jdbc, properties);
    }
    if (catalog instanceof RESTCatalog rest) {
      return new RestOperations(rest, properties, storage);
    }
    return catalog instanceof HadoopCatalog
        ? new HadoopOperations(catalog, properties)
        : new CatalogOperations(catalog, properties);
  }

  /** Refuses a definition that names a catalog which its server does not have. */
  void requireKnownName(String label) {}

  CatalogRules rules() {
    return CatalogRules.NONE;
  }

  /** The catalog properties that the server has added to the user's. */
  Map<String, String> serverProperties() {
    return Map.of();
  }

  /**
   * The table as readers get it, from a catalog that does not simply hand them its metadata file.
   */
  Optional<TableMetadata> served(TableIdentifier name) {
    return Optional.empty();
  }

  /** What dropping an entry loses, that registering the table again does not bring back. */
  Optional<String> lostByDropping() {
    return Optional.empty();
  }

  /** A table's storage settings, with credentials that are fresh. */
  Map<String, String> vend(TableIdentifier name) {
    return find(name).map(CatalogEntry::settings).orElse(Map.of());
  }

  Table load(TableIdentifier name) {
    return catalog.loadTable(name);
  }

  List<Namespace> children(SupportsNamespaces namespaces, Namespace parent) {
    return namespaces.listNamespaces(parent);
  }

  boolean hasNestedNamespaces() {
    return true;
  }

  void createNamespace(
      SupportsNamespaces namespaces, Namespace namespace, Map<String, String> given) {
    namespaces.createNamespace(namespace, nullSafe(given));
  }

  /** Iceberg's REST client asks a map for the key null, which a sorted or immutable one refuses. */
  static Map<String, String> nullSafe(Map<String, String> properties) {
    return new HashMap<>(properties);
  }

  /** Whether the catalog answered, and said that the caller lacks a permission. */
  boolean isDenial(Throwable failure) {
    return failure instanceof ForbiddenException;
  }

  /** Every name in one namespace: tables of any format, and views. */
  List<TableIdentifier> list(Namespace namespace) {
    return Stream.concat(catalog.listTables(namespace).stream(), views(namespace).stream())
        .toList();
  }

  List<TableIdentifier> views(Namespace namespace) {
    try {
      return catalog instanceof ViewCatalog views ? views.listViews(namespace) : List.of();
    } catch (UnsupportedOperationException
        | NoSuchNamespaceException
        | ForbiddenException withoutViews) {
      return List.of();
    }
  }

  /** Nothing for a name that is free, a view, or a table of another format. */
  Optional<CatalogEntry> find(TableIdentifier name) {
    try {
      // Iceberg takes a free name such as sales.orders.files for a metadata table of sales.orders.
      if (MetadataTableType.from(name.name()) != null
          && !catalog.listTables(name.namespace()).contains(name)) {
        return Optional.empty();
      }
      Map<String, String> settings = new HashMap<>();
      String pointer =
          CatalogFileIO.pointerOf(
              () -> load(name),
              loaded -> {
                settings.putAll(S3Properties.vendedFor(loaded, properties));
                return operations(loaded).current().metadataFileLocation();
              });
      return Optional.of(new CatalogEntry(name, pointer, settings));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  /** The pointer that {@link #find} would give, without storage settings and at the least cost. */
  Optional<String> pointer(TableIdentifier name) {
    return find(name).map(CatalogEntry::pointer);
  }

  /** The pointer that the latest {@link #list} brought, in a catalog that lists pointers. */
  Optional<String> listedPointer(TableIdentifier name) {
    return Optional.empty();
  }

  /**
   * The file that an entry pointed to before its last commit, in a catalog that has a column for
   * it.
   */
  Optional<String> previousPointer(TableIdentifier name) {
    return Optional.empty();
  }

  /** What a name is that {@link #find} does not find, such as a view; nothing if it is free. */
  Optional<OtherEntry> describeOther(TableIdentifier name) {
    try {
      return findView(name).map(view -> OtherEntry.VIEW);
    } catch (RuntimeException cannotLoad) {
      // A listing needs fewer rights than a load, but its cost grows with the namespace's views.
      return views(name.namespace()).contains(name)
          ? Optional.of(OtherEntry.VIEW)
          : Optional.empty();
    }
  }

  /** The folders that hold the files of a table of another format. */
  List<String> foldersOfOther(TableIdentifier name) {
    return List.of();
  }

  /** Nothing for a name that is free, a table, or a view of another kind than Iceberg's. */
  Optional<CatalogEntry> findView(TableIdentifier name) {
    if (!(catalog instanceof ViewCatalog views)) {
      return Optional.empty();
    }
    try {
      String pointer =
          CatalogFileIO.pointerOf(
              () -> views.loadView(name),
              view -> ((BaseView) view).operations().current().metadataFileLocation());
      return Optional.of(new CatalogEntry(name, pointer, Map.of()));
    } catch (NoSuchViewException | NoSuchNamespaceException | UnsupportedOperationException e) {
      return Optional.empty();
    }
  }

  /** Why an existing view cannot be registered here, if it cannot. */
  Optional<String> whyNoViews() {
    if (!(catalog instanceof ViewCatalog views)) {
      return Optional.of("holds no views");
    }
    try {
      views.viewExists(TableIdentifier.of("default", "icetug_probe"));
      return Optional.empty();
    } catch (UnsupportedOperationException e) {
      return Optional.of("holds no views until it is given jdbc.schema-version=V1");
    }
  }

  /** A commit that races with this either fails or is kept. */
  void renameView(TableIdentifier from, TableIdentifier to) {
    ((ViewCatalog) catalog).renameView(from, to);
  }

  /** What an entry holds that a new entry of the same table should have too. */
  Optional<EntryTraits> traitsOf(TableIdentifier name) {
    return Optional.empty();
  }

  void register(TableIdentifier name, String metadataFile, Optional<EntryTraits> traits) {
    catalog.registerTable(name, metadataFile);
  }

  /** For a caller that commits new versions of a table. */
  TableOperations tableOperations(TableIdentifier name) {
    return operations(catalog.loadTable(name));
  }

  /** Refuses an entry that {@link #rename} would harm. */
  void requireRenamable(TableIdentifier name) {}

  /** A commit that races with this either fails or is kept. */
  void rename(TableIdentifier from, TableIdentifier to) {
    catalog.renameTable(from, to);
  }

  /**
   * Undoes or finishes a step that a killed run left inside the entry. Returns whether there was
   * one.
   */
  boolean repair(TableIdentifier name) {
    return false;
  }

  /**
   * Makes commits to an entry fail without a rename. Returns false if this catalog renames instead.
   */
  boolean freeze(TableIdentifier name) {
    return false;
  }

  boolean isFrozen(TableIdentifier name) {
    return false;
  }

  /** Whether this catalog is known to leave a table's files alone when {@link #drop} is called. */
  boolean isKnownToKeepFiles() {
    return true;
  }

  /** Refuses an entry for which {@link #drop} could not say that the files are to stay. */
  void requireDroppable(TableIdentifier name) {
    if (!(catalog instanceof BaseMetastoreCatalog)) {
      refuseWrappedRest(name, operations(catalog.loadTable(name)));
    }
  }

  void requireViewDroppable(TableIdentifier name) {
    if (!(catalog instanceof BaseMetastoreCatalog)) {
      refuseWrappedRest(name, ((BaseView) ((ViewCatalog) catalog).loadView(name)).operations());
    }
  }

  /** A cache or another wrapper hides the REST client that {@link RestDrops} needs. */
  private void refuseWrappedRest(TableIdentifier name, Object entryOperations) {
    if (entryOperations.getClass().getPackageName().equals(RESTCatalog.class.getPackageName())) {
      throw new IcetugException(
          ErrorCode.CATALOG_REFUSES,
          name.toString(),
          "The catalog %s wraps a REST client, so icetug cannot tell its server to keep the files of %s when the entry is dropped."
              .formatted(catalog.name(), name),
          "Give the RESTCatalog itself, or define the catalog with type=rest.");
    }
  }

  /** Every drop of a table without purge ends here. Returns false if there is no such table. */
  boolean drop(TableIdentifier name) {
    requireDroppable(name);
    return catalog.dropTable(name, false);
  }

  /** Returns false if there is no such view. */
  boolean dropView(TableIdentifier name) {
    requireViewDroppable(name);
    return ((ViewCatalog) catalog).dropView(name);
  }

  /** Drops an entry, never its files. Returns false, and keeps it, if it was committed to. */
  boolean dropIfUnchanged(CatalogEntry entry) {
    TableIdentifier aside = TemporaryName.RETIRING.unlessTemporary(entry.name());
    if (!setAside(entry, aside)) {
      return false;
    }
    if (!drop(aside)) {
      throw new NoSuchTableException("%s vanished before it was dropped", aside);
    }
    return true;
  }

  /**
   * Points an entry at another file. Returns false, and keeps it as it is, if it was committed to.
   */
  boolean advance(CatalogEntry entry, String metadataFile) {
    if (!canCommitExistingFile()) {
      return replace(entry, metadataFile);
    }
    TableOperations operations = operations(catalog.loadTable(entry.name()));
    TableMetadata base = operations.current();
    if (!base.metadataFileLocation().equals(entry.pointer())) {
      return false;
    }
    try {
      commit(operations, base, metadataFile);
      return true;
    } catch (CommitFailedException e) {
      LoggerFactory.getLogger(CatalogOperations.class).debug("Lost a race for {}", entry, e);
      return false;
    }
  }

  /**
   * A caller's own catalog would write a new file, and might then delete old ones of the source.
   */
  boolean canCommitExistingFile() {
    return !properties.isEmpty();
  }

  void commit(TableOperations operations, TableMetadata base, String metadataFile) {
    TableMetadata next = TableMetadataParser.read(operations.io(), metadataFile);
    CatalogFileIO.committing(metadataFile, () -> operations.commit(base, next));
  }

  /** Registering over a live entry would overwrite a commit unseen, so it is set aside first. */
  private boolean replace(CatalogEntry entry, String metadataFile) {
    TableIdentifier aside = TemporaryName.REPLACING.unlessTemporary(entry.name());
    if (!setAside(entry, aside)) {
      return false;
    }
    Optional<RuntimeException> refusal = overwrite(aside, metadataFile);
    if (refusal.isEmpty()) {
      rename(aside, TemporaryName.original(aside));
    } else {
      registerInPlaceOf(
          new CatalogEntry(aside, entry.pointer(), Map.of()), metadataFile, refusal.get());
    }
    return true;
  }

  /**
   * Makes the successor of an entry that waits under a temporary name, and drops that.
   *
   * @param refusal why the entry could not be overwritten
   */
  void registerInPlaceOf(CatalogEntry waiting, String metadataFile, RuntimeException refusal) {
    register(TemporaryName.original(waiting.name()), metadataFile, Optional.empty());
    drop(waiting.name());
  }

  /**
   * Tries to register over the entry, which keeps its grants. Servers without that feature throw
   * various exceptions, so any failure but a timeout is returned.
   */
  private Optional<RuntimeException> overwrite(TableIdentifier name, String metadataFile) {
    try {
      catalog.registerTable(name, metadataFile, true);
      return Optional.empty();
    } catch (RuntimeException e) {
      if (TimeLimit.ranOut(e)) {
        throw e;
      }
      LoggerFactory.getLogger(CatalogOperations.class).debug("Cannot register over {}", name, e);
      return Optional.of(e);
    }
  }

  /** Renames first and reads the pointer second, since no writer can commit under the new name. */
  private boolean setAside(CatalogEntry entry, TableIdentifier aside) {
    requireDroppable(entry.name());
    boolean alreadyAside = entry.name().equals(aside);
    if (!alreadyAside) {
      rename(entry.name(), aside);
    }
    if (find(aside).map(CatalogEntry::pointer).equals(Optional.of(entry.pointer()))) {
      return true;
    }
    if (!alreadyAside) {
      rename(aside, entry.name());
    }
    return false;
  }

  void close() {}

  static TableOperations operations(Table table) {
    return ((HasTableOperations) table).operations();
  }
}
