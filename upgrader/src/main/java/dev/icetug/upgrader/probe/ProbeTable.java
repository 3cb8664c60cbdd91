package dev.icetug.upgrader.probe;

import dev.icetug.migrator.catalog.ScratchTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.GroupType;
import org.jspecify.annotations.Nullable;

/**
 * A small table that Iceberg's library writes. Row {@code n} is in the east if {@code n} is even,
 * and has the amount {@code 10 n}.
 */
final class ProbeTable {
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "region", Types.StringType.get()),
          Types.NestedField.optional(3, "amount", Types.LongType.get()));
  private static final PartitionSpec BY_REGION =
      PartitionSpec.builderFor(SCHEMA).identity("region").build();
  private static final Map<String, String> PROPERTIES =
      Map.of(
          "format-version",
          "2",
          "write.delete.mode",
          "merge-on-read",
          "write.update.mode",
          "merge-on-read",
          "write.merge.mode",
          "merge-on-read");

  /** A data file, the ids of its rows in order, and what has been deleted from it. */
  private record Stored(
      DataFile file, List<Long> ids, NavigableSet<Long> deleted, List<DeleteFile> deletes) {}

  private final TableIdentifier name;
  private final Table table;
  private final int finalFormat;
  private final List<Stored> files = new ArrayList<>();
  private Optional<GroupType> shredded = Optional.empty();
  private boolean isFormat3;

  /** It starts in format 2, and stays there if that is its final format. */
  ProbeTable(ScratchTables scratch, String label, int finalFormat) {
    this.name = scratch.newName(label);
    this.table = scratch.create(name, SCHEMA, BY_REGION, PROPERTIES);
    this.finalFormat = finalFormat;
  }

  TableIdentifier name() {
    return name;
  }

  Table table() {
    return table;
  }

  ProbeTable upgrade() {
    isFormat3 = finalFormat == 3;
    if (isFormat3) {
      table.updateProperties().set("format-version", "3").commit();
    }
    return this;
  }

  ProbeTable addColumn(String column, Type type) {
    table.updateSchema().addColumn(column, type).commit();
    return this;
  }

  /** Later files store these fields of a variant in columns of their own. */
  void shred(GroupType fields) {
    shredded = Optional.of(fields);
  }

  static String regionOf(long id) {
    return id % 2 == 0 ? "east" : "west";
  }

  /** {@code more} are the values of the columns that were added. */
  Record row(long id, @Nullable Object... more) {
    Record row =
        GenericRecord.create(table.schema())
            .copy("id", id, "region", regionOf(id), "amount", 10 * id);
    for (int i = 0; i < more.length; i++) {
      row.set(SCHEMA.columns().size() + i, more[i]);
    }
    return row;
  }

  ProbeTable append(LongStream ids) {
    return append(ids.mapToObj(id -> row(id)).toList());
  }

  ProbeTable append(List<Record> rows) {
    AppendFiles append = table.newFastAppend();
    write(rows, table.schema()).forEach(append::appendFile);
    append.commit();
    return this;
  }

  private List<DataFile> write(List<Record> rows, Schema schema) {
    List<DataFile> written = new ArrayList<>();
    for (List<Record> group :
        rows.stream()
            .collect(
                Collectors.groupingBy(
                    row -> row.get(1, String.class), TreeMap::new, Collectors.toList()))
            .values()) {
      PartitionData partition = new PartitionData(table.spec().partitionType());
      partition.set(0, group.get(0).get(1));
      try {
        Parquet.DataWriteBuilder builder =
            Parquet.writeData(newFile(".parquet"))
                .schema(schema)
                .createWriterFunc(GenericParquetWriter::create)
                .withSpec(table.spec())
                .withPartition(partition);
        shredded.ifPresent(fields -> builder.variantShreddingFunc((id, column) -> fields));
        DataWriter<Record> writer = builder.build();
        try (writer) {
          group.forEach(writer::write);
        }
        written.add(writer.toDataFile());
        files.add(
            new Stored(
                writer.toDataFile(),
                group.stream().map(row -> row.get(0, Long.class)).toList(),
                new TreeSet<>(),
                new ArrayList<>()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return written;
  }

  /**
   * Each data file that has one of the rows gets a new vector, or in format 2 a new position delete
   * file, with all its deletes so far.
   */
  ProbeTable delete(LongStream ids) {
    List<Long> gone = ids.boxed().toList();
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    for (Stored stored : files) {
      if (!Collections.disjoint(stored.ids(), gone)) {
        gone.stream()
            .map(id -> (long) stored.ids().indexOf(id))
            .filter(position -> position >= 0)
            .forEach(stored.deleted()::add);
        stored.deletes().forEach(delta::removeDeletes);
        stored.deletes().clear();
        stored.deletes().add(writeDeletes(stored));
        delta.addDeletes(stored.deletes().get(0));
      }
    }
    delta.commit();
    return this;
  }

  private DeleteFile writeDeletes(Stored stored) {
    DataFile data = stored.file();
    try {
      if (isFormat3) {
        BaseDVFileWriter writer =
            new BaseDVFileWriter(() -> newFile("-deletes.puffin"), path -> null);
        try (writer) {
          stored
              .deleted()
              .forEach(
                  position ->
                      writer.delete(data.location(), position, table.spec(), data.partition()));
        }
        return writer.result().deleteFiles().get(0);
      }
      PositionDeleteWriter<Record> writer =
          Parquet.writeDeletes(newFile("-deletes.parquet"))
              .withSpec(table.spec())
              .withPartition(data.partition())
              .buildPositionWriter();
      try (writer) {
        stored
            .deleted()
            .forEach(
                position ->
                    writer.write(PositionDelete.<Record>create().set(data.location(), position)));
      }
      return writer.toDeleteFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Rewrites every file with its deletes applied, and keeps the rows' lineage. */
  ProbeTable compact() {
    List<Record> rows = rowsWithLineage();
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    for (Stored stored : files) {
      rewrite.deleteFile(stored.file());
      stored.deletes().forEach(rewrite::deleteFile);
    }
    files.clear();
    write(rows, schemaWithLineage()).forEach(rewrite::addFile);
    rewrite.commit();
    return this;
  }

  private Schema schemaWithLineage() {
    return isFormat3 ? MetadataColumns.schemaWithRowLineage(table.schema()) : table.schema();
  }

  /** As the table is now, whoever wrote last. */
  List<Record> rowsWithLineage() {
    table.refresh();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).project(schemaWithLineage()).build()) {
      return StreamSupport.stream(rows.spliterator(), /* parallel= */ false).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private OutputFile newFile(String ending) {
    return table
        .io()
        .newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ending));
  }
}
