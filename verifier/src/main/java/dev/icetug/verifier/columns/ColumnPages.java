package dev.icetug.verifier.columns;

import java.io.IOException;
import java.util.Optional;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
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
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.jspecify.annotations.Nullable;

/** Opens the pages of one column of a row group with Parquet's decoders. */
final class ColumnPages {
  /** One of the two streams of levels that say where a value belongs in its row. */
  interface Levels {
    int next() throws IOException;
  }

  /**
   * @param entries how many levels it has, which counts nulls and empty lists too
   */
  record Page(
      int entries,
      Levels repetitions,
      Levels definitions,
      ValuesReader values,
      boolean usesDictionary) {}

  private final ColumnDescriptor column;
  private final PageReader pages;
  private final @Nullable Dictionary dictionary;
  private @Nullable ValuesReader previous;

  ColumnPages(ColumnDescriptor column, PageReader pages) throws IOException {
    this.column = column;
    this.pages = pages;
    DictionaryPage page = pages.readDictionaryPage();
    this.dictionary = page == null ? null : page.getEncoding().initDictionary(column, page);
  }

  Optional<Dictionary> dictionary() {
    return Optional.ofNullable(dictionary);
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
    int entries = page.getValueCount();
    ByteBufferInputStream in = page.getBytes().toInputStream();
    ValuesReader repetitions =
        page.getRlEncoding().getValuesReader(column, ValuesType.REPETITION_LEVEL);
    repetitions.initFromPage(entries, in);
    ValuesReader definitions =
        page.getDlEncoding().getValuesReader(column, ValuesType.DEFINITION_LEVEL);
    definitions.initFromPage(entries, in);
    Encoding encoding = page.getValueEncoding();
    return new Page(
        entries,
        repetitions::readInteger,
        definitions::readInteger,
        values(encoding, entries, in),
        encoding.usesDictionary());
  }

  private Page open(DataPageV2 page) throws IOException {
    Encoding encoding = page.getDataEncoding();
    return new Page(
        page.getValueCount(),
        levels(column.getMaxRepetitionLevel(), page.getRepetitionLevels()),
        levels(column.getMaxDefinitionLevel(), page.getDefinitionLevels()),
        values(encoding, page.getValueCount(), page.getData().toInputStream()),
        encoding.usesDictionary());
  }

  private static Levels levels(int highest, BytesInput stored) throws IOException {
    if (highest == 0) {
      return () -> 0;
    }
    return new RunLengthBitPackingHybridDecoder(
            BytesUtils.getWidthFromMaxInt(highest), stored.toInputStream())
        ::readInt;
  }

  private ValuesReader values(Encoding encoding, int entries, ByteBufferInputStream in)
      throws IOException {
    ValuesReader values =
        encoding.usesDictionary()
            ? encoding.getDictionaryBasedValuesReader(
                column, ValuesType.VALUES, dictionary().orElseThrow())
            : encoding.getValuesReader(column, ValuesType.VALUES);
    values.initFromPage(entries, in);
    // Old writers let a page's first text share a prefix with the last of the page before.
    if (values instanceof RequiresPreviousReader delta
        && previous instanceof RequiresPreviousReader) {
      delta.setPreviousReader(previous);
    }
    previous = values;
    return values;
  }
}
