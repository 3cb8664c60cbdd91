package dev.icetug.verifier.read;

import dev.icetug.core.io.SeekableInput;
import dev.icetug.verifier.model.AvroBlocks;
import dev.icetug.verifier.model.FileEntry;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.apache.orc.Reader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Reads how many rows a data file has from its footer, or in Avro from the heads of its blocks. */
public final class RecordCounts {
  private RecordCounts() {}

  /** Also refuses a file whose rows icetug could not decode for want of a codec. */
  public static long read(FileEntry data, SeekableInput in) {
    try {
      return switch (data.format()) {
        case "PARQUET" -> ofParquet(new StreamedFile(data.path(), in));
        case "ORC" -> ofOrc(data.path(), in);
        case "AVRO" -> new AvroBlocks(data.path(), in).countRecords();
        default -> throw DataFiles.unsupported(data.path(), "its format is " + data.format());
      };
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError e) {
      throw DataFiles.explainRows(data.path(), e);
    }
  }

  private static long ofParquet(StreamedFile file) throws IOException, ClassNotFoundException {
    try (ParquetFileReader reader = file.openParquet(StreamedFile.parquetOptions())) {
      Set<CompressionCodecName> codecs = EnumSet.noneOf(CompressionCodecName.class);
      reader
          .getRowGroups()
          .forEach(group -> group.getColumns().forEach(column -> codecs.add(column.getCodec())));
      codecs.remove(CompressionCodecName.UNCOMPRESSED);
      for (CompressionCodecName codec : codecs) {
        Class.forName(codec.getHadoopCompressionCodecClassName());
      }
      return reader.getRecordCount();
    }
  }

  static long ofOrc(String location, SeekableInput in) throws IOException {
    try (Reader reader = OrcFiles.open(location, in)) {
      return reader.getNumberOfRows();
    }
  }
}
