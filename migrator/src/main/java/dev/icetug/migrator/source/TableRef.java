package dev.icetug.migrator.source;

import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.migrator.catalog.TableNames;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;

/** One table of a selection, before anything has been read of it. */
public sealed interface TableRef {
  /** As it appears in output. */
  String name();

  /** Its name in a catalog, if it has one or its place implies one. */
  Optional<TableIdentifier> identifier();

  /** What it is counted under in a report: its namespace, or else the folder that holds it. */
  default String namespace() {
    return identifier()
        .map(name -> name.namespace().toString())
        .orElseGet(() -> Locations.parent(Locations.trim(name())));
  }

  /** A metadata file, which pins a version, or a folder, whose newest file is current. */
  record AtLocation(String name, Optional<TableIdentifier> identifier) implements TableRef {}

  /**
   * An entry of the source catalog.
   *
   * @param named whether the user named it, rather than a listing found it
   */
  record InCatalog(TableIdentifier entry, boolean named) implements TableRef {
    public static InCatalog named(TableIdentifier entry) {
      return new InCatalog(entry, true);
    }

    public static InCatalog listed(TableIdentifier entry) {
      return new InCatalog(entry, false);
    }

    @Override
    public String name() {
      return TableNames.printed(entry);
    }

    @Override
    public Optional<TableIdentifier> identifier() {
      return Optional.of(entry);
    }
  }

  /**
   * A table that icetug has dropped from the source catalog, as the state remembers it.
   *
   * @param metadataFile the version that it had then
   * @param targetName the name of its copy in the target catalog
   */
  record Retired(TableIdentifier entry, String metadataFile, TableIdentifier targetName)
      implements TableRef {
    @Override
    public String name() {
      return TableNames.printed(entry);
    }

    @Override
    public Optional<TableIdentifier> identifier() {
      return Optional.of(entry);
    }
  }

  /**
   * Something that a search found and that cannot be moved. It is skipped if the code is {@code
   * NOT_A_TABLE}.
   */
  record Unusable(String name, IcetugException reason) implements TableRef {
    @Override
    public Optional<TableIdentifier> identifier() {
      return Optional.empty();
    }
  }
}
