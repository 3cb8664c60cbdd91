package dev.icetug.verifier.rows;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.spill.SpillBuffer;
import dev.icetug.verifier.columns.RowShape;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.rows.ScanTask.EqualityGroup;
import dev.icetug.verifier.spill.KeyTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** The keys that a table's equality delete files name. They are cached within a budget. */
final class DeletedKeys {
  private final TableSchemas schemas;
  private final FileScanner scanner;
  private final Cache<String, KeyTable> cached =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(SpillBuffer.defaultBudget())
          .weigher((String group, KeyTable table) -> table.weight())
          .build();

  DeletedKeys(TableSchemas schemas, FileScanner scanner) {
    this.schemas = schemas;
    this.scanner = scanner;
  }

  Schema columnsOf(EqualityGroup group) {
    return schemas.keys(group.fieldIds());
  }

  /** For each key, the sequence number of the newest file that deletes it. */
  KeyTable newestDeletes(EqualityGroup group) {
    return cached.get(group.id(), unused -> load(group));
  }

  private KeyTable load(EqualityGroup group) {
    Schema columns = columnsOf(group);
    KeyTable table = new KeyTable(group.files().stream().mapToLong(FileEntry::records).sum());
    RowHasher hasher = new RowHasher(columns.asStruct(), RowShape.Form.KEY);
    for (FileEntry file : group.files()) {
      for (FileScanner.Range range : FileScanner.ranges(file)) {
        scanner.scan(
            file,
            range,
            columns,
            row -> table.merge(hasher.hash(row), file.dataSequence(), Math::max));
      }
    }
    return table;
  }

  /**
   * A reader refuses a file that lacks a required column, where it would read an optional one as
   * null.
   */
  boolean hasKeyColumns(FileEntry file) {
    Schema keys = schemas.keys(file.equalityIds());
    try {
      readAll(file, TableSchemas.map(keys, Types.NestedField::asRequired));
      return true;
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      readAll(file, keys);
      return false;
    }
  }

  private void readAll(FileEntry file, Schema columns) {
    FileScanner.ranges(file).forEach(range -> scanner.scan(file, range, columns, row -> {}));
  }
}
