package dev.icetug.migrator.catalog;

import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.catalog.commit.Serving;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The Iceberg tables of one catalog.
 *
 * @param storage reads the metadata files that are registered
 * @param mayReplace whether the user agrees that an entry which no commit can move is replaced
 */
public record CatalogTables(TableCatalog catalog, Storage storage, boolean mayReplace)
    implements Entries {
  /** For a caller that finds, renames and drops entries. */
  public CatalogTables(TableCatalog catalog) {
    this(catalog, catalog.storage(), false);
  }

  /**
   * What the catalog keeps of a table in the metadata files that it writes itself. Nothing for a
   * catalog that holds only a pointer.
   */
  public Optional<Serving> serving() {
    return rest().map(rest -> catalog.call("look at its settings", rest::serving));
  }

  /** False for a server that creates tables only by commit, where no entry can be replaced. */
  public boolean canRegister() {
    return rest().isEmpty() || catalog.call("look at its settings", rest().get()::canRegister);
  }

  private Optional<RestOperations> rest() {
    return catalog.operations() instanceof RestOperations rest
        ? Optional.of(rest)
        : Optional.empty();
  }

  private Optional<CommittedEntry> committed(TableIdentifier name) {
    return rest().map(rest -> new CommittedEntry(catalog, rest, name, mayReplace));
  }

  private TableMetadata read(String metadataFile) {
    return LibraryMetadata.read(metadataFile, storage.open(metadataFile));
  }

  /** Refuses, without any write, a version that an entry or a free name could not be brought to. */
  public void requireReachable(TableIdentifier name, String metadataFile) {
    committed(name).ifPresent(entry -> entry.requireReachable(read(metadataFile)));
  }

  /** Like {@link #requireReachable}, as far as can be told before a source is copied. */
  public void requireCopyReachable(Candidate copy, Supplier<TableMetadata> source) {
    committed(copy.name()).ifPresent(entry -> entry.requireCopyReachable(source, copy.location()));
  }

  /** Like {@link #requireReachable}, as far as the format of a planned table tells. */
  public void requireFormatReachable(Candidate table) {
    committed(table.name())
        .ifPresent(entry -> entry.requireFormatReachable(table.formatVersion(), table.location()));
    if (rest().isPresent() && catalog.find(table.name()).isEmpty()) {
      new Acceptance(catalog).requireFolder(table);
    }
  }

  @Override
  public Optional<CatalogEntry> find(TableIdentifier name) {
    return catalog.find(name);
  }

  @Override
  public void register(
      TableIdentifier name, String metadataFile, Optional<EntryTraits> traits, Warnings warnings) {
    if (canRegister()) {
      catalog.register(name, metadataFile, traits);
      if (serving().equals(Optional.of(Serving.CURRENT_SNAPSHOT))) {
        // Older releases of Nessie take the current snapshot's schema for the table's.
        committed(name).orElseThrow().advance(metadataFile, read(metadataFile), warnings);
      }
    } else {
      catalog.createNamespaces(name.namespace());
      committed(name).orElseThrow().create(read(metadataFile), warnings);
    }
  }

  @Override
  public boolean advance(CatalogEntry entry, String metadataFile, Warnings warnings) {
    Optional<CommittedEntry> committed = committed(entry.name());
    return committed.isPresent()
        ? committed.get().advance(entry.pointer(), read(metadataFile), warnings)
        : catalog.advance(entry, metadataFile);
  }

  /**
   * Gives a table back the properties that a move in place to {@code metadataFile} changed for a
   * moment, after a writer's commit came between that move's commits.
   */
  public void restoreProperties(TableIdentifier name, String metadataFile) {
    committed(name).ifPresent(entry -> entry.finishForgetting(read(metadataFile)));
  }

  @Override
  public boolean dropIfUnchanged(CatalogEntry entry, Warnings warnings) {
    return catalog.dropIfUnchanged(entry);
  }

  @Override
  public void rename(TableIdentifier from, TableIdentifier to) {
    catalog.call(
        "rename %s to %s".formatted(from, to),
        () -> {
          try {
            catalog.operations().rename(from, to);
            return true;
          } catch (UnsupportedOperationException e) {
            throw catalog.cannotRename("rename", from, e);
          }
        });
  }

  @Override
  public void requireRenamable(TableIdentifier name) {
    catalog.requireRenamable(name);
  }

  /**
   * The successor is registered only after the waiting entry was found to have no further commit.
   */
  @Override
  public boolean isSuperseded(CatalogEntry waiting, CatalogEntry live) {
    TableMetadata old = catalog.tableOperations(waiting.name()).current();
    TableMetadata current = catalog.tableOperations(live.name()).current();
    if (!Objects.equals(old.uuid(), current.uuid())) {
      return false;
    }
    // A version that replaced discarded commits has only its time to show that it came later.
    return logs(current, old)
        || current.lastSequenceNumber() > old.lastSequenceNumber()
        || old.lastUpdatedMillis() <= current.lastUpdatedMillis();
  }

  private static boolean logs(TableMetadata version, TableMetadata other) {
    return version.previousFiles().stream()
        .anyMatch(entry -> entry.file().equals(other.metadataFileLocation()));
  }
}
