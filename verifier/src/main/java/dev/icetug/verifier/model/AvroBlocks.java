package dev.icetug.verifier.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.BlockLimit;
import dev.icetug.core.io.SeekableInput;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.xerial.snappy.Snappy;

/** The header and the blocks of an Avro file. The caller closes the input. */
public final class AvroBlocks {
  private static final int SYNC_BYTES = 16;

  /** A block after decompression. */
  record Block(long records, byte[] plain) {}

  private final String location;
  private final SeekableInput in;
  private final BinaryDecoder numbers;
  private final Map<String, String> header = new HashMap<>();
  private final byte[] sync;

  public AvroBlocks(String location, SeekableInput in) throws IOException {
    this.location = location;
    this.in = in;
    this.numbers = DecoderFactory.get().directBinaryDecoder(in, null);
    if (in.length() == 0) {
      throw new EOFException("it is empty");
    }
    if (!Arrays.equals(in.readRange(0, DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("it is not an Avro file");
    }
    for (long count = numbers.readMapStart(); count != 0; count = numbers.mapNext()) {
      for (long i = 0; i < count; i++) {
        header.put(new String(readBytes(), UTF_8), new String(readBytes(), UTF_8));
      }
    }
    this.sync = in.readRange(in.position(), SYNC_BYTES);
  }

  Optional<String> header(String key) {
    return Optional.ofNullable(header.get(key));
  }

  boolean hasNext() {
    return in.position() < in.length();
  }

  Block next() throws IOException {
    Block block = nextOfData();
    if (block.records() > block.plain().length) {
      throw new IOException("a block counts more records than it has bytes");
    }
    return block;
  }

  /** A data file's records take no bytes if all of their fields have the type null. */
  private Block nextOfData() throws IOException {
    long records = numbers.readLong();
    byte[] stored = readBytes();
    expectSync();
    byte[] plain = expand(stored);
    if (records < 0 || (records > plain.length && plain.length > 0)) {
      throw new IOException("a block counts more records than it has bytes");
    }
    return new Block(records, plain);
  }

  /** Adds up what the remaining blocks count, and expands none of them. */
  public long countRecords() throws IOException {
    long records = 0;
    while (hasNext()) {
      records += numbers.readLong();
      long length = readLength();
      in.seek(in.position() + length);
      expectSync();
    }
    return records;
  }

  /**
   * Like {@link #countRecords}, but it expands each block, which tests any checksum of the codec.
   */
  public long countExpandedRecords() throws IOException {
    long records = 0;
    while (hasNext()) {
      records += nextOfData().records();
    }
    return records;
  }

  /** Throws unless each remaining block holds exactly its records, in the file's own schema. */
  public void decodeRecords() throws IOException {
    Schema schema =
        new Schema.Parser(NameValidator.NO_VALIDATION)
            .setValidateDefaults(false)
            .parse(header("avro.schema").orElseThrow(() -> new IOException("it has no schema")));
    while (hasNext()) {
      Block block = nextOfData();
      BinaryDecoder values = DecoderFactory.get().binaryDecoder(block.plain(), null);
      // One record shows whether records can take no bytes.
      for (long left = Math.min(block.records(), block.plain().length + 1L); left > 0; left--) {
        skipRecord(schema, values);
      }
      if (!values.isEnd()) {
        throw new IOException("a block holds more than the records that it counts");
      }
    }
  }

  private static void skipRecord(Schema schema, BinaryDecoder values) throws IOException {
    try {
      GenericDatumReader.skip(schema, values);
    } catch (StackOverflowError e) {
      throw new UnsupportedOperationException("its records are nested too deeply");
    }
  }

  /** Deflate has none in Avro, and that of Zstandard is optional. */
  public boolean hasChecksums() {
    return Set.of("snappy", "bzip2", "xz").contains(header.getOrDefault("avro.codec", "null"));
  }

  private long readLength() throws IOException {
    long length = numbers.readLong();
    if (length < 0 || length > in.length() - in.position()) {
      throw new EOFException();
    }
    return length;
  }

  private byte[] readBytes() throws IOException {
    int length = BlockLimit.check(readLength());
    return in.readRange(in.position(), length);
  }

  private void expectSync() throws IOException {
    if (!Arrays.equals(in.readRange(in.position(), SYNC_BYTES), sync)) {
      throw new IOException("a block does not end with the file's sync marker");
    }
  }

  private byte[] expand(byte[] stored) throws IOException {
    String codec = header.getOrDefault("avro.codec", "null");
    return switch (codec) {
      case "null" -> stored;
      case "snappy" -> expandSnappy(stored);
      case "deflate" -> BlockLimit.expand(() -> inflating(new ByteArrayInputStream(stored)));
      case "zstandard" ->
          BlockLimit.expand(
              () ->
                  new ZstdInputStreamNoFinalizer(
                      new ByteArrayInputStream(stored), RecyclingBufferPool.INSTANCE));
      case "bzip2" ->
          BlockLimit.expand(() -> new BZip2CompressorInputStream(new ByteArrayInputStream(stored)));
      case "xz" ->
          BlockLimit.expand(() -> new XZCompressorInputStream(new ByteArrayInputStream(stored)));
      default ->
          throw new IcetugException(
              ErrorCode.UNSUPPORTED_FORMAT,
              location,
              "%s is compressed with \"%s\", which icetug cannot read.".formatted(location, codec),
              "Have an engine rewrite the file with another codec.");
    };
  }

  private static InputStream inflating(InputStream stored) {
    DeflateParameters raw = new DeflateParameters();
    raw.setWithZlibHeader(false);
    return new DeflateCompressorInputStream(stored, raw);
  }

  /** Avro follows a Snappy block with the CRC-32 of its plain bytes. */
  private static byte[] expandSnappy(byte[] stored) throws IOException {
    int length = stored.length - Integer.BYTES;
    if (length <= 0 || !Snappy.isValidCompressedBuffer(stored, 0, length)) {
      throw new IOException("a Snappy block is corrupt");
    }
    byte[] plain = new byte[BlockLimit.check(Snappy.uncompressedLength(stored, 0, length))];
    Snappy.uncompress(stored, 0, length, plain, 0);
    CRC32 crc = new CRC32();
    crc.update(plain);
    if (ByteBuffer.wrap(stored).getInt(length) != (int) crc.getValue()) {
      throw new IOException("a Snappy block fails its checksum");
    }
    return plain;
  }
}
