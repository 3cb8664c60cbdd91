package dev.icetug.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;

/** Reads a table as Iceberg's own library does. */
public final class Reading {
  private Reading() {}

  public static Table open(FileIO io, String metadataFile) {
    return new BaseTable(new StaticTableOperations(metadataFile, io), metadataFile);
  }

  public static List<Long> ids(String metadataFile) {
    return ids(open(new DiskFileIO(), metadataFile));
  }

  public static List<Long> ids(Table table) {
    return read(IcebergGenerics.read(table), row -> (Long) row.getField("id"));
  }

  /** The row ids of the current rows of a format 3 table. */
  public static List<Long> rowIds(String metadataFile) {
    Table table = open(new DiskFileIO(), metadataFile);
    return read(
        IcebergGenerics.read(table).project(MetadataColumns.schemaWithRowLineage(table.schema())),
        row -> (Long) row.getField("_row_id"));
  }

  /** The current rows with exactly the given columns. The reader itself may append others. */
  public static List<Record> rows(Table table, Schema schema) {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> read = IcebergGenerics.read(table).project(schema).build()) {
      for (Record row : read) {
        Record copy = GenericRecord.create(schema);
        schema
            .columns()
            .forEach(column -> copy.setField(column.name(), row.getField(column.name())));
        rows.add(copy);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** The rows of every snapshot as text, with their lineage in format 3. */
  public static Map<Long, List<String>> everySnapshot(String metadataFile) {
    Table table = open(new DiskFileIO(), metadataFile);
    Map<Long, List<String>> rows = new TreeMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      Schema columns = SnapshotUtil.schemaFor(table, snapshot.snapshotId());
      Schema schema =
          snapshot.firstRowId() == null ? columns : MetadataColumns.schemaWithRowLineage(columns);
      rows.put(
          snapshot.snapshotId(),
          read(
              IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).project(schema),
              row ->
                  IntStream.range(0, schema.columns().size())
                      .mapToObj(row::get)
                      .map(String::valueOf)
                      .collect(Collectors.joining("|"))));
    }
    return rows;
  }

  public static String metadataFile(Table table) {
    return ((HasTableOperations) table).operations().current().metadataFileLocation();
  }

  /** Every file that a table's current version reaches, its metadata log included. */
  public static Set<String> reachable(Table table) {
    Set<String> files = new TreeSet<>(ReachableFileUtil.metadataFileLocations(table, false));
    files.addAll(ReachableFileUtil.manifestListLocations(table));
    files.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    for (Snapshot snapshot : table.snapshots()) {
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (files.add(manifest.path())) {
          forEachLiveFile(table, manifest, file -> files.add(file.location()));
        }
      }
    }
    return files;
  }

  private static void forEachLiveFile(
      Table table, ManifestFile manifest, Consumer<ContentFile<?>> action) {
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      files.forEach(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The manifests and live files, in any snapshot, whose recorded size is not their real one. */
  public static List<String> wrongSizes(String metadataFile) {
    FileIO io = new DiskFileIO();
    Table table = open(io, metadataFile);
    Set<String> wrong = new TreeSet<>();
    BiConsumer<String, Long> check =
        (file, size) -> {
          if (io.newInputFile(file).getLength() != size) {
            wrong.add(file);
          }
        };
    for (Snapshot snapshot : table.snapshots()) {
      for (ManifestFile manifest : snapshot.allManifests(io)) {
        check.accept(manifest.path(), manifest.length());
        forEachLiveFile(
            table, manifest, file -> check.accept(file.location(), file.fileSizeInBytes()));
      }
    }
    return List.copyOf(wrong);
  }

  private static <T extends Comparable<T>> List<T> read(
      IcebergGenerics.ScanBuilder scan, Function<Record, T> value) {
    try (CloseableIterable<Record> rows = scan.build()) {
      return StreamSupport.stream(rows.spliterator(), false).map(value).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
