package dev.icetug.rewriter.deletes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.rewriter.codec.ByteSink;
import dev.icetug.rewriter.codec.Utf8Text;
import dev.icetug.rewriter.deletes.ParquetChunk.Page;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesReader;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayReader;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayWriter;
import org.apache.parquet.column.values.plain.BinaryPlainValuesReader;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.io.api.Binary;

/**
 * Decodes and edits the pages of a {@code file_path} chunk. Pages of dictionary indexes are kept as
 * they are, and the others are encoded again in their own encoding, so no row changes its page.
 */
final class PathPages {
  private static final int SLAB = 1024;
  private static final int PAGE = 1 << 20;

  /** Consecutive rows with one path. */
  private record Run(String path, int rows) {}

  /** An edited page, and the distinct paths of its rows. */
  record Edited(Page page, Set<String> paths) {}

  private final ParquetChunk chunk;
  private final boolean optional;
  private List<String> dictionary = List.of();

  PathPages(ParquetChunk chunk, boolean optional) {
    this.chunk = chunk;
    this.optional = optional;
  }

  void collect(PathRuns paths) throws IOException {
    while (chunk.hasNext()) {
      Page page = chunk.next();
      if (page.header().isSetDictionary_page_header()) {
        readDictionary(page);
      } else if (page.values() > 0) {
        decode(page, chunk.expand(page)).forEach(run -> paths.add(run.path(), run.rows()));
      }
    }
  }

  Edited editNext(UnaryOperator<String> map) throws IOException {
    Page page = chunk.next();
    ByteSink content = new ByteSink();
    if (page.header().isSetDictionary_page_header()) {
      readDictionary(page);
      encode(
          Encoding.PLAIN,
          dictionary.stream().map(path -> new Run(map.apply(path), 1)).toList(),
          content);
      page.header().getDictionary_page_header().unsetIs_sorted();
      return new Edited(chunk.withContent(page, content), Set.of());
    }
    if (page.values() == 0) {
      return new Edited(page, Set.of());
    }
    byte[] plain = chunk.expand(page);
    List<Run> runs =
        decode(page, plain).stream()
            .map(run -> new Run(map.apply(run.path()), run.rows()))
            .toList();
    if (!usesDictionary(page)) {
      content.write(plain, 0, valuesStart(page, plain));
      encode(encoding(page), runs, content);
      page = chunk.withContent(page, content);
    }
    return new Edited(page, runs.stream().map(Run::path).collect(Collectors.toSet()));
  }

  private void readDictionary(Page page) throws IOException {
    ValuesReader reader = new BinaryPlainValuesReader();
    int size = page.header().getDictionary_page_header().getNum_values();
    reader.initFromPage(size, ByteBufferInputStream.wrap(ByteBuffer.wrap(chunk.expand(page))));
    dictionary = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      dictionary.add(Utf8Text.decode(reader.readBytes().getBytes()));
    }
  }

  private List<Run> decode(Page page, byte[] plain) throws IOException {
    int start = valuesStart(page, plain);
    if (usesDictionary(page)) {
      return decodeIndexes(page.values(), plain, start);
    }
    ValuesReader reader =
        switch (encoding(page)) {
          case PLAIN -> new BinaryPlainValuesReader();
          case DELTA_BYTE_ARRAY -> new DeltaByteArrayReader();
          case DELTA_LENGTH_BYTE_ARRAY -> new DeltaLengthByteArrayValuesReader();
          default -> throw new IOException("its paths have the encoding " + encoding(page));
        };
    reader.initFromPage(
        page.values(),
        ByteBufferInputStream.wrap(ByteBuffer.wrap(plain, start, plain.length - start).slice()));
    List<Run> runs = new ArrayList<>();
    Binary current = reader.readBytes();
    int rows = 1;
    for (int i = 1; i < page.values(); i++, rows++) {
      Binary next = reader.readBytes();
      if (!next.equals(current)) {
        runs.add(new Run(Utf8Text.decode(current.getBytes()), rows));
        current = next;
        rows = 0;
      }
    }
    runs.add(new Run(Utf8Text.decode(current.getBytes()), rows));
    return runs;
  }

  private List<Run> decodeIndexes(int values, byte[] plain, int start) throws IOException {
    if (dictionary.size() == 1) {
      return List.of(new Run(dictionary.get(0), values));
    }
    RunLengthBitPackingHybridDecoder indexes =
        new RunLengthBitPackingHybridDecoder(
            plain[start], new ByteArrayInputStream(plain, start + 1, plain.length - start - 1));
    List<Run> runs = new ArrayList<>();
    int current = indexes.readInt();
    int rows = 1;
    for (int i = 1; i < values; i++, rows++) {
      int next = indexes.readInt();
      if (next != current) {
        runs.add(new Run(dictionary.get(current), rows));
        current = next;
        rows = 0;
      }
    }
    runs.add(new Run(dictionary.get(current), rows));
    return runs;
  }

  /** Where the values begin, after any definition levels, which must say that no path is null. */
  private int valuesStart(Page page, byte[] plain) throws IOException {
    if (page.header().isSetData_page_header_v2()) {
      if (page.header().getData_page_header_v2().getNum_nulls() != 0) {
        throw new IOException("a row has no file_path");
      }
      return 0;
    }
    if (!optional) {
      return 0;
    }
    if (page.header().getData_page_header().getDefinition_level_encoding() != Encoding.RLE) {
      return (page.values() + 7) / 8;
    }
    int length = ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN).getInt();
    RunLengthBitPackingHybridDecoder levels =
        new RunLengthBitPackingHybridDecoder(
            1, new ByteArrayInputStream(plain, Integer.BYTES, length));
    for (int i = 0; i < page.values(); i++) {
      if (levels.readInt() != 1) {
        throw new IOException("a row has no file_path");
      }
    }
    return Integer.BYTES + length;
  }

  private static void encode(Encoding encoding, List<Run> runs, ByteSink out) throws IOException {
    ByteBufferAllocator heap = HeapByteBufferAllocator.getInstance();
    try (ValuesWriter writer =
        switch (encoding) {
          case DELTA_BYTE_ARRAY -> new DeltaByteArrayWriter(SLAB, PAGE, heap);
          case DELTA_LENGTH_BYTE_ARRAY -> new DeltaLengthByteArrayValuesWriter(SLAB, PAGE, heap);
          default -> new PlainValuesWriter(SLAB, PAGE, heap);
        }) {
      for (Run run : runs) {
        Binary path = Binary.fromConstantByteArray(run.path().getBytes(UTF_8));
        for (int i = 0; i < run.rows(); i++) {
          writer.writeBytes(path);
        }
      }
      writer.getBytes().writeAllTo(out);
    }
  }

  private static Encoding encoding(Page page) {
    PageHeader header = page.header();
    return header.isSetData_page_header_v2()
        ? header.getData_page_header_v2().getEncoding()
        : header.getData_page_header().getEncoding();
  }

  private static boolean usesDictionary(Page page) {
    return encoding(page) == Encoding.PLAIN_DICTIONARY || encoding(page) == Encoding.RLE_DICTIONARY;
  }
}
