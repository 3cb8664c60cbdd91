package dev.icetug.migrator.catalog;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.ClientPool;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.hive.HiveTableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's commits to one Hive entry, with the entry's {@link EntryTraits}. They go into the one
 * call that writes the pointer, under Iceberg's lock, so neither a kill nor a writer comes between.
 */
final class HiveCommits extends HiveTableOperations {
  private Optional<EntryTraits> traits = Optional.empty();
  private @Nullable TableMetadata base;
  private @Nullable TableMetadata next;

  HiveCommits(
      HiveCatalog catalog, ClientPool<IMetaStoreClient, TException> clients, TableIdentifier name) {
    super(
        catalog.getConf(),
        clients,
        new WithoutDeletes(catalog.newTableOps(name).io()),
        /* keyManagementClient= */ null,
        catalog.name(),
        name.namespace().level(0),
        name.name());
  }

  /** Fails if the name is taken. */
  void create(String metadataFile, Optional<EntryTraits> ofSource) {
    traits = ofSource;
    commit(null, TableMetadataParser.read(io(), metadataFile));
  }

  @Override
  protected void doCommit(@Nullable TableMetadata from, TableMetadata to) {
    base = from;
    next = to;
    super.doCommit(from, to);
  }

  /** Metadata that was read from a file is the verified copy, and needs no second file. */
  @Override
  protected String writeNewMetadataIfRequired(boolean newTable, TableMetadata metadata) {
    String file = metadata.metadataFileLocation();
    return file != null ? file : super.writeNewMetadataIfRequired(newTable, metadata);
  }

  /**
   * Finds nothing for a new entry, so that the metastore refuses a name that was taken meanwhile.
   * Iceberg would convert a table of another format that it found there.
   */
  @Override
  public @Nullable Table loadHmsTable() throws TException, InterruptedException {
    if (base == null) {
      return null;
    }
    Table entry = super.loadHmsTable();
    traits = Optional.ofNullable(entry).map(HiveTraits::of);
    return entry;
  }

  @Override
  public void persistTable(Table entry, boolean exists, @Nullable String expectedPointer)
      throws TException, InterruptedException {
    if (base == null) {
      traits.ifPresent(ofSource -> HiveTraits.giveToNewEntry(ofSource, entry));
      super.persistTable(entry, exists, expectedPointer);
      return;
    }
    if (traits.isPresent()) {
      HiveTraits.keepInCommit(
          traits.get(), entry, base.properties(), requireNonNull(next).properties());
    }
    if (exists && expectedPointer == null) {
      alterUnderLock(entry, base.metadataFileLocation());
    } else {
      super.persistTable(entry, exists, expectedPointer);
    }
  }

  /**
   * Iceberg names the pointer that it expects only when it takes no lock. Other writers may be set
   * to take none, so it is named under the lock too.
   */
  private void alterUnderLock(Table entry, String expectedPointer)
      throws TException, InterruptedException {
    try {
      super.persistTable(entry, true, expectedPointer);
    } catch (MetaException refused) {
      Table now = super.loadHmsTable();
      if (now == null
          || !expectedPointer.equals(now.getParameters().get(MetastoreEntry.METADATA_LOCATION))) {
        throw refused;
      }
      // This metastore cannot check a pointer, so all its writers take the lock.
      super.persistTable(entry, true, null);
    }
  }

  /**
   * Iceberg deletes the file of a commit that failed, and older files after one that succeeded.
   * With a caller's own {@code FileIO}, that would hit the copy or the source.
   */
  private record WithoutDeletes(FileIO io) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return io.newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return io.newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {}
  }
}
