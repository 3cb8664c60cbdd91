package dev.icetug.verifier.read;

import dev.icetug.core.iceberg.InputView;
import dev.icetug.core.io.SeekableInput;
import java.io.IOException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.apache.parquet.io.DelegatingSeekableInputStream;

/**
 * An open file as Iceberg's and Parquet's readers want it. They open it several times, and each of
 * their streams is a position on the one input, which the caller closes.
 */
public record StreamedFile(String location, SeekableInput input) implements InputFile {
  @Override
  public long getLength() {
    return input.length();
  }

  @Override
  public boolean exists() {
    return true;
  }

  /** ORC passes the location through Hadoop's {@code Path}, which rejects some legal names. */
  public InputFile anonymous() {
    return new StreamedFile("/file", input);
  }

  @Override
  public SeekableInputStream newStream() {
    return new InputView(input);
  }

  org.apache.parquet.io.InputFile forParquet() {
    return new org.apache.parquet.io.InputFile() {
      @Override
      public long getLength() {
        return input.length();
      }

      @Override
      public org.apache.parquet.io.SeekableInputStream newStream() {
        SeekableInputStream stream = StreamedFile.this.newStream();
        return new DelegatingSeekableInputStream(stream) {
          @Override
          public long getPos() throws IOException {
            return stream.getPos();
          }

          @Override
          public void seek(long to) throws IOException {
            stream.seek(to);
          }
        };
      }

      @Override
      public String toString() {
        return "the file";
      }
    };
  }

  /** Options that read no Hadoop configuration, which would take longer than a small file. */
  public static ParquetReadOptions.Builder parquetOptions() {
    return ParquetReadOptions.builder(ParquetPositions.SETTINGS);
  }

  public ParquetFileReader openParquet(ParquetReadOptions.Builder options) throws IOException {
    try {
      return ParquetFileReader.open(forParquet(), options.build());
    } catch (NullPointerException e) {
      if (hasLaterLogicalType()) {
        throw DataFiles.unsupported(location, "it has a logical type that is newer than icetug");
      }
      throw e;
    }
  }

  /** Parquet's library parses a footer with a logical type that it lacks, and then fails on it. */
  private boolean hasLaterLogicalType() throws IOException {
    long footerEnd = input.length() - Integer.BYTES - ParquetFileWriter.MAGIC.length;
    input.seek(footerEnd);
    input.seek(footerEnd - BytesUtils.readIntLittleEndian(input));
    return Util.readFileMetaData(input).getSchema().stream()
        .anyMatch(field -> field.isSetLogicalType() && !field.getLogicalType().isSet());
  }

  /** They refuse a page that claims more than a block may hold. */
  public static CompressionCodecFactory parquetCodecs() {
    return new LimitedCodecs(HadoopCodecs.newFactory(ParquetPositions.SETTINGS, 0));
  }
}
