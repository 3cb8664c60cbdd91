package dev.icetug.verifier.columns;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Opens the pages of one column of a row group. */
final class ColumnPages {
  private static final Set<PrimitiveTypeName> NUMBERS =
      Set.of(
          PrimitiveTypeName.INT32,
          PrimitiveTypeName.INT64,
          PrimitiveTypeName.FLOAT,
          PrimitiveTypeName.DOUBLE);

  /**
   * A page has either {@code ids} or {@code values}.
   *
   * @param entries how many levels it has, which counts nulls and empty lists too
   * @param ids of values in the copied dictionary
   */
  record Page(
      int entries,
      RunLengths repetitions,
      RunLengths definitions,
      @Nullable RunLengths ids,
      @Nullable ValuesReader values) {}

  private final ColumnDescriptor column;
  private final PageReader pages;
  private final @Nullable Dictionary dictionary;
  private final Optional<CopiedDictionary> copied;
  private @Nullable ValuesReader previous;

  ColumnPages(ColumnDescriptor column, PageReader pages, ValueCopier copier) throws IOException {
    this.column = column;
    this.pages = pages;
    DictionaryPage page = pages.readDictionaryPage();
    this.dictionary = page == null ? null : page.getEncoding().initDictionary(column, page);
    this.copied =
        Optional.ofNullable(dictionary).flatMap(found -> CopiedDictionary.of(found, copier));
  }

  /** For a page that has ids. */
  CopiedDictionary dictionary() {
    return copied.orElseThrow();
  }

  /** Null after the last one. */
  @Nullable Page next() throws IOException {
    DataPage page = pages.readPage();
    if (page == null) {
      return null;
    }
    return page instanceof DataPageV1 first ? open(first) : open((DataPageV2) page);
  }

  private Page open(DataPageV1 page) throws IOException {
    ByteBufferInputStream in = page.getBytes().toInputStream();
    RunLengths repetitions = sizedLevels(column.getMaxRepetitionLevel(), page.getRlEncoding(), in);
    RunLengths definitions = sizedLevels(column.getMaxDefinitionLevel(), page.getDlEncoding(), in);
    return open(page.getValueCount(), repetitions, definitions, page.getValueEncoding(), in);
  }

  private static RunLengths sizedLevels(int highest, Encoding encoding, ByteBufferInputStream in)
      throws IOException {
    // Writers name the old bit packing for levels that take no bytes.
    if (encoding != Encoding.RLE && (highest > 0 || !encoding.name().equals("BIT_PACKED"))) {
      throw new NotCovered("levels in " + encoding);
    }
    return levels(highest, in.slice(highest == 0 ? 0 : BytesUtils.readIntLittleEndian(in)));
  }

  private Page open(DataPageV2 page) throws IOException {
    return open(
        page.getValueCount(),
        levels(column.getMaxRepetitionLevel(), rest(page.getRepetitionLevels().toInputStream())),
        levels(column.getMaxDefinitionLevel(), rest(page.getDefinitionLevels().toInputStream())),
        page.getDataEncoding(),
        page.getData().toInputStream());
  }

  private static RunLengths levels(int highest, ByteBuffer stored) {
    return new RunLengths(BytesUtils.getWidthFromMaxInt(highest), stored);
  }

  private static ByteBuffer rest(ByteBufferInputStream in) throws IOException {
    return in.slice(in.available());
  }

  private Page open(
      int entries,
      RunLengths repetitions,
      RunLengths definitions,
      Encoding encoding,
      ByteBufferInputStream in)
      throws IOException {
    if (encoding.usesDictionary() && copied.isPresent()) {
      previous = null;
      // A page of nulls may lack even the width of its ids.
      int bitWidth = in.available() == 0 ? 0 : in.read();
      return new Page(entries, repetitions, definitions, new RunLengths(bitWidth, rest(in)), null);
    }
    ValuesReader values = values(encoding, entries, in);
    // Old writers let a page's first text share a prefix with the last of the page before.
    if (values instanceof RequiresPreviousReader delta
        && previous instanceof RequiresPreviousReader) {
      delta.setPreviousReader(previous);
    }
    previous = values;
    return new Page(entries, repetitions, definitions, null, values);
  }

  private ValuesReader values(Encoding encoding, int entries, ByteBufferInputStream in)
      throws IOException {
    if (encoding == Encoding.PLAIN
        && NUMBERS.contains(column.getPrimitiveType().getPrimitiveTypeName())) {
      return new PlainNumbers(rest(in));
    }
    ValuesReader values =
        encoding.usesDictionary()
            ? encoding.getDictionaryBasedValuesReader(
                column, ValuesType.VALUES, requireNonNull(dictionary))
            : encoding.getValuesReader(column, ValuesType.VALUES);
    values.initFromPage(entries, in);
    return values;
  }
}
