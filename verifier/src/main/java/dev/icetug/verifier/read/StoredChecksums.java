package dev.icetug.verifier.read;

import dev.icetug.core.io.BlockLimit;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.verifier.model.AvroBlocks;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Reads a data or delete file to its end, and tests every checksum that its format carries. It
 * decodes no row.
 */
public final class StoredChecksums {
  /**
   * What a sound file holds.
   *
   * @param covered whether its writer stored checksums for all of its rows
   */
  public record Result(long records, boolean covered) {}

  private StoredChecksums() {}

  /** Throws for a file that is damaged. The caller closes the input. */
  public static Result read(String location, String format, SeekableInput in) {
    try {
      return switch (format) {
        case "PARQUET" -> ofParquet(new StreamedFile(location, in));
        case "AVRO" -> ofAvro(new AvroBlocks(location, in));
        case "ORC" -> new Result(RecordCounts.ofOrc(location, in), false);
        default -> throw DataFiles.unsupported(location, "its format is " + format);
      };
    } catch (IOException | RuntimeException | LinkageError e) {
      throw DataFiles.explainRows(location, e);
    }
  }

  private static Result ofAvro(AvroBlocks blocks) throws IOException {
    return new Result(blocks.countExpandedRecords(), blocks.hasChecksums());
  }

  private static Result ofParquet(StreamedFile file) throws IOException {
    CompressionCodecFactory codecs = StreamedFile.parquetCodecs();
    try (ParquetFileReader reader = file.openParquet(StreamedFile.parquetOptions())) {
      boolean covered = true;
      for (BlockMetaData group : reader.getRowGroups()) {
        for (ColumnChunkMetaData column : group.getColumns()) {
          covered &= readPages(file.input(), column, codecs);
        }
      }
      return new Result(reader.getRecordCount(), covered);
    } finally {
      codecs.release();
    }
  }

  /** One page is in memory at a time. Returns whether each had a checksum. */
  private static boolean readPages(
      SeekableInput in, ColumnChunkMetaData column, CompressionCodecFactory codecs)
      throws IOException {
    boolean covered = true;
    long values = 0;
    in.seek(column.getStartingPos());
    while (values < column.getValueCount()) {
      PageHeader header = Util.readPageHeader(in);
      if (header.getCompressed_page_size() > in.length() - in.position()) {
        throw new EOFException("a page reaches past the end of the file");
      }
      byte[] page = in.readRange(in.position(), BlockLimit.check(header.getCompressed_page_size()));
      if (header.isSetCrc()) {
        CRC32 crc = new CRC32();
        crc.update(page);
        if ((int) crc.getValue() != header.getCrc()) {
          throw new IOException(
              "a page of the column %s fails its checksum"
                  .formatted(column.getPath().toDotString()));
        }
      } else {
        covered = false;
        expand(header, page, column.getCodec(), codecs);
      }
      if (header.isSetData_page_header()) {
        values += header.getData_page_header().getNum_values();
      } else if (header.isSetData_page_header_v2()) {
        values += header.getData_page_header_v2().getNum_values();
      }
    }
    return covered;
  }

  /**
   * Where the writer stored no checksum, the codec may have one. The levels of a version 2 page are
   * not compressed.
   */
  private static void expand(
      PageHeader header, byte[] page, CompressionCodecName codec, CompressionCodecFactory codecs)
      throws IOException {
    int levels = 0;
    if (header.isSetData_page_header_v2()) {
      DataPageHeaderV2 data = header.getData_page_header_v2();
      levels =
          data.isIs_compressed()
              ? data.getRepetition_levels_byte_length() + data.getDefinition_levels_byte_length()
              : page.length;
    }
    if (levels < page.length) {
      codecs
          .getDecompressor(codec)
          .decompress(
              BytesInput.from(page, levels, page.length - levels),
              header.getUncompressed_page_size() - levels)
          .writeAllTo(OutputStream.nullOutputStream());
    }
  }
}
