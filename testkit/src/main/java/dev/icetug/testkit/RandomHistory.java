package dev.icetug.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/** Makes seeded random commits of every kind that a table goes through. */
public final class RandomHistory {
  private static final List<FileFormat> FORMATS =
      List.of(FileFormat.PARQUET, FileFormat.PARQUET, FileFormat.AVRO, FileFormat.ORC);
  private static final List<String> CODECS = List.of("gzip", "zstd", "snappy", "uncompressed");

  private final Random random;
  private final TestTable table;
  private long nextId;

  public RandomHistory(long seed, Path folder) {
    this.random = new Random(seed * 0x9e3779b97f4a7c15L);
    int version = 1 + random.nextInt(3);
    this.table =
        random.nextBoolean()
            ? TestTable.partitioned(folder, version)
            : TestTable.create(folder, version);
    table.append(newIds());
  }

  public TestTable table() {
    return table;
  }

  public RandomHistory commit(int times) {
    for (int i = 0; i < times; i++) {
      table.writing(pick(FORMATS));
      commit();
    }
    return this;
  }

  private void commit() {
    boolean canDelete = table.formatVersion() >= 2 && table.ids().size() > 3;
    switch (random.nextInt(canDelete ? 17 : 12)) {
      case 0 -> table.compact();
      case 1 -> table.expire();
      case 2 -> table.rewriteManifests();
      case 3 ->
          table
              .table()
              .updateSchema()
              .addColumn("note" + nextId++, Types.StringType.get())
              .commit();
      case 4 -> changeSpec();
      case 5 ->
          table.set(
              TableProperties.FORMAT_VERSION,
              Integer.toString(Math.min(3, table.formatVersion() + 1)));
      case 6 -> table.tag("tag" + nextId++).addStatistics();
      case 7 -> table.appendToBranch("audit", nextId++);
      case 8 ->
          table
              .set("write.manifest.compression-codec", pick(CODECS))
              .set(TableProperties.DELETE_PARQUET_COMPRESSION, pick(CODECS))
              .set(TableProperties.METADATA_COMPRESSION, pick(List.of("gzip", "none")));
      case 9, 10, 11 -> table.append(newIds());
      case 12 -> table.deleteByEquality(List.of("id"), someIds());
      default -> table.deleteByPosition(someIds());
    }
  }

  private void changeSpec() {
    UpdatePartitionSpec update = table.table().updateSpec();
    boolean bucketed =
        table.table().spec().fields().stream()
            .anyMatch(field -> field.transform().toString().startsWith("bucket"));
    (bucketed
            ? update.removeField(Expressions.bucket("id", 2))
            : update.addField("bucket" + nextId++, Expressions.bucket("id", 2)))
        .commit();
  }

  private long[] newIds() {
    long first = nextId;
    nextId += 3 + random.nextInt(5);
    return LongStream.range(first, nextId).toArray();
  }

  private long[] someIds() {
    List<Long> ids = new ArrayList<>(table.ids());
    Collections.shuffle(ids, random);
    return ids.stream().limit(1L + random.nextInt(3)).mapToLong(id -> id).toArray();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
