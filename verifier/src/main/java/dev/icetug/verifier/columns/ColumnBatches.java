package dev.icetug.verifier.columns;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.values.ValuesReader;
import org.jspecify.annotations.Nullable;

/**
 * A cursor on one column. It decodes a batch of entries at a time, which keeps one decoder busy for
 * longer than going across the columns of each row would.
 */
final class ColumnBatches implements FieldReader {
  private static final int MAX_ENTRIES = 512;
  private static final int MAX_BYTES = 32 << 10;

  /** The level of the entry after the last. It is neither null nor a value, so using it fails. */
  private static final int PAST_THE_END = Integer.MAX_VALUE;

  private final ColumnDescriptor column;
  private final ValueCopier copier;
  private final int defined;
  private final RowBytes decoded = new RowBytes();

  private @Nullable ColumnPages pages;

  private ColumnPages.@Nullable Page page;
  private int leftInPage;

  private int[] repetitions = {};
  private int[] definitions = {};
  private int[] ids = {};
  private int[] starts = {};
  private int[] ends = {};
  private RowBytes values = decoded;
  private int count;

  /** Long values are decoded a part of the batch at a time. */
  private int decodedUpTo;

  private int at;

  ColumnBatches(ColumnDescriptor column, ValueCopier copier) {
    this.column = column;
    this.copier = copier;
    this.defined = column.getMaxDefinitionLevel();
  }

  ColumnDescriptor descriptor() {
    return column;
  }

  void start(PageReadStore rowGroup) throws IOException {
    long entries = rowGroup.getPageReader(column).getTotalValueCount();
    int size = (int) Math.max(1, Math.min(MAX_ENTRIES, entries));
    repetitions = new int[size];
    definitions = new int[size];
    starts = new int[size];
    ends = new int[size];
    ids = new int[size];
    pages = new ColumnPages(column, rowGroup.getPageReader(column), copier);
    count = 0;
    decodedUpTo = 0;
    leftInPage = 0;
    decodeBatch();
  }

  /** Lets go of a row group, whose rows must have used the whole column. */
  void finish() {
    if (definition() != PAST_THE_END) {
      throw new NotCovered(column + " has more values than its row group has rows");
    }
    pages = null;
    page = null;

    values = decoded;
  }

  /** How many of the optional and repeated fields on the way to the next entry are there. */
  int definition() {
    return definitions[at];
  }

  /** The depth of the list that the next entry continues, or zero if it starts a row. */
  int repetition() {
    return repetitions[at];
  }

  @Override
  public boolean isNull() {
    return definitions[at] < defined;
  }

  @Override
  public void write(RowBytes out) {
    if (definitions[at] != defined) {
      throw new NotCovered(column + " lacks a value");
    }
    out.put(values, starts[at], ends[at]);
    advance();
  }

  @Override
  public void skip() {
    if (definitions[at] >= defined) {
      throw new NotCovered(column + " disagrees with another column about a null");
    }
    advance();
  }

  /** Takes the next value of a column of longs. */
  long takeLong(long ifNull) {
    if (definitions[at] > defined) {
      throw new NotCovered(column + " lacks a value");
    }
    long value = isNull() ? ifNull : values.longAt(starts[at]);
    advance();
    return value;
  }

  @Override
  public ColumnBatches firstColumn() {
    return this;
  }

  private void advance() {
    at++;
    if (at == decodedUpTo) {
      decodeMore();
    }
  }

  private void decodeMore() {
    if (at < count) {
      decodeValues(requireNonNull(requireNonNull(page).values()));
      return;
    }
    try {
      decodeBatch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void decodeBatch() throws IOException {
    at = 0;
    while (leftInPage == 0) {
      page = requireNonNull(pages).next();
      if (page == null) {
        repetitions[0] = 0;
        definitions[0] = PAST_THE_END;
        return;
      }
      leftInPage = page.entries();
    }
    ColumnPages.Page current = requireNonNull(page);
    count = Math.min(leftInPage, definitions.length);
    leftInPage -= count;
    if (column.getMaxRepetitionLevel() > 0) {
      current.repetitions().read(repetitions, count);
    }
    if (defined > 0) {
      current.definitions().read(definitions, count);
    }
    if (current.ids() != null) {
      lookUpValues(current.ids(), requireNonNull(pages).dictionary());
    } else {
      decodeValues(requireNonNull(current.values()));
    }
  }

  private void lookUpValues(RunLengths stored, CopiedDictionary dictionary) {
    int present = 0;
    for (int i = 0; i < count; i++) {
      present += definitions[i] == defined ? 1 : 0;
    }
    stored.read(ids, present);
    int[] offsets = dictionary.offsets();
    int next = 0;
    for (int i = 0; i < count; i++) {
      if (definitions[i] == defined) {
        int id = ids[next++];
        starts[i] = offsets[id];
        ends[i] = offsets[id + 1];
      }
    }
    values = dictionary.bytes();
    decodedUpTo = count;
  }

  private void decodeValues(ValuesReader in) {
    values = decoded.cutTo(0);
    int entry = at;
    while (entry < count && decoded.length() < MAX_BYTES) {
      if (definitions[entry] == defined) {
        starts[entry] = decoded.length();
        copier.copy(in, decoded);
        ends[entry] = decoded.length();
      }
      entry++;
    }
    decodedUpTo = entry;
  }
}
