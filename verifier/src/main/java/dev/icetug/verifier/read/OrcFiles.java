package dev.icetug.verifier.read;

import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.storage.hadoop.SingleFileSystem;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;

/** Opens an ORC file, and refuses the sound ones that ORC's library would misread. */
public final class OrcFiles {
  private OrcFiles() {}

  public static Reader open(String location, SeekableInput in) throws IOException {
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(new Configuration(false))
            .filesystem(SingleFileSystem.reading(in))
            .maxLength(in.length());
    Reader reader;
    try {
      reader = OrcFile.createReader(SingleFileSystem.FILE, options);
    } catch (IOException | RuntimeException e) {
      if (hasLaterCodec(in)) {
        throw DataFiles.unknownCodec(location, "a newer codec of ORC, such as Brotli");
      }
      throw e;
    }
    // Without the key, the library gives masked values in place of the real ones.
    if (reader.getColumnEncryptionKeys().length > 0) {
      reader.close();
      throw DataFiles.encrypted(location);
    }
    return reader;
  }

  /** The library takes a codec that it does not know for no compression. */
  private static boolean hasLaterCodec(SeekableInput in) throws IOException {
    long end = in.length() - 1;
    int length = end < 0 ? 0 : Byte.toUnsignedInt(in.readRange(end, 1)[0]);
    if (length == 0 || length > end) {
      return false;
    }
    OrcProto.PostScript postscript =
        OrcProto.PostScript.parseFrom(in.readRange(end - length, length));
    List<Long> unknown =
        postscript
            .getUnknownFields()
            .getField(OrcProto.PostScript.COMPRESSION_FIELD_NUMBER)
            .getVarintList();
    return postscript.getMagic().equals(OrcFile.MAGIC) && !unknown.isEmpty();
  }
}
