package dev.icetug.migrator.proof;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.verifier.rows.RowDigest;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * Packs the proof of one file's bytes, one reading of its rows, or a part of what was read of a
 * position delete. A record begins with its identity and then its time, negated, so that the newest
 * of one identity sorts first.
 */
final class FileRecords {
  static final int MAX_LENGTH = 73;
  static final int PART_LENGTH = 40;

  private static final int BYTES_LENGTH = 54;
  private static final int KEY_LENGTH = 16;
  private static final byte BYTES = 0;
  private static final byte ROWS = 1;
  private static final byte DELETES = 2;

  /** A record holds the place of its checksum's algorithm in this list. */
  private static final List<String> ALGORITHMS = List.of("", Checksum.CRC32C, Checksum.CRC32);

  private static final int ALGORITHM_BITS = 3;
  private static final int HAS_SOURCE_VERSION = 4;
  private static final int HAS_COPY_VERSION = 8;

  private FileRecords() {}

  /** The identity of the proof of the bytes at an address. */
  static byte[] bytesIdentity(String address) {
    return keyed(address, KEY_LENGTH + 1).put(BYTES).array();
  }

  static byte[] rowsIdentity(String address, long task) {
    return keyed(address, KEY_LENGTH + 1 + Long.BYTES).put(ROWS).putLong(task).array();
  }

  static byte[] deletesIdentity(String subject, long part) {
    return keyed(subject, KEY_LENGTH + 1 + Long.BYTES).put(DELETES).putLong(part).array();
  }

  private static ByteBuffer keyed(String address, int length) {
    HashValue128 key =
        Hashing.xxh3_128().hashBytesTo128Bits(address.getBytes(StandardCharsets.UTF_8));
    return ByteBuffer.allocate(length)
        .putLong(key.getMostSignificantBits())
        .putLong(key.getLeastSignificantBits());
  }

  static boolean isOfRows(byte[] record) {
    return record[KEY_LENGTH] == ROWS;
  }

  static boolean isOfDeletes(byte[] record) {
    return record[KEY_LENGTH] == DELETES;
  }

  static byte[] identityOf(byte[] record) {
    return Arrays.copyOf(record, identityLength(record));
  }

  /** The identity of the proof of the bytes of the file that a record is about. */
  static byte[] bytesIdentityOf(byte[] record) {
    return ByteBuffer.allocate(KEY_LENGTH + 1).put(record, 0, KEY_LENGTH).put(BYTES).array();
  }

  private static int identityLength(byte[] record) {
    return KEY_LENGTH + 1 + (record[KEY_LENGTH] == BYTES ? 0 : Long.BYTES);
  }

  /** Takes the next record out of a buffer. */
  static byte[] next(ByteBuffer records) {
    boolean ofBytes = records.get(records.position() + KEY_LENGTH) == BYTES;
    byte[] record = new byte[ofBytes ? BYTES_LENGTH : MAX_LENGTH];
    records.get(record);
    return record;
  }

  static byte[] pack(byte[] identity, Instant time, ProvenFile file) {
    Optional<Checksum> crc = file.checksum().filter(Checksum::isCrc32);
    int flags =
        ALGORITHMS.indexOf(crc.map(Checksum::algorithm).orElse(""))
            | (file.sourceVersion().isPresent() ? HAS_SOURCE_VERSION : 0)
            | (file.copyVersion().isPresent() ? HAS_COPY_VERSION : 0);
    return begin(BYTES_LENGTH, identity, time)
        .putLong(file.length())
        .put((byte) flags)
        .putInt(crc.map(sum -> HexFormat.fromHexDigits(sum.hex())).orElse(0))
        .putLong(file.sourceVersion().map(FileVersion::hash).orElse(0L))
        .putLong(file.copyVersion().map(FileVersion::hash).orElse(0L))
        .array();
  }

  static byte[] pack(byte[] identity, Instant time, RowDigest digest) {
    return begin(MAX_LENGTH, identity, time)
        .putLong(digest.rows())
        .putLong(digest.values().high())
        .putLong(digest.values().low())
        .putLong(digest.lineage().high())
        .putLong(digest.lineage().low())
        .array();
  }

  static byte[] pack(byte[] identity, Instant time, byte[] part) {
    return begin(MAX_LENGTH, identity, time).put(part).array();
  }

  static byte[] partIn(byte[] record) {
    return Arrays.copyOfRange(record, MAX_LENGTH - PART_LENGTH, MAX_LENGTH);
  }

  private static ByteBuffer begin(int length, byte[] identity, Instant time) {
    return ByteBuffer.allocate(length).put(identity).putLong(-time.toEpochMilli());
  }

  static Instant timeOf(byte[] record) {
    return Instant.ofEpochMilli(-ByteBuffer.wrap(record).getLong(identityLength(record)));
  }

  static ProvenFile fileIn(byte[] record, String target) {
    ByteBuffer in = contentOf(record);
    long length = in.getLong();
    int flags = in.get();
    Checksum crc =
        new Checksum(
            ALGORITHMS.get(flags & ALGORITHM_BITS), HexFormat.of().toHexDigits(in.getInt()));
    FileVersion source = new FileVersion(in.getLong());
    FileVersion copy = new FileVersion(in.getLong());
    return new ProvenFile(
        target,
        length,
        crc.isCrc32() ? Optional.of(crc) : Optional.empty(),
        (flags & HAS_SOURCE_VERSION) != 0 ? Optional.of(source) : Optional.empty(),
        (flags & HAS_COPY_VERSION) != 0 ? Optional.of(copy) : Optional.empty());
  }

  static RowDigest rowsIn(byte[] record) {
    ByteBuffer in = contentOf(record);
    return new RowDigest(
        in.getLong(),
        new RowDigest.Sum(in.getLong(), in.getLong()),
        new RowDigest.Sum(in.getLong(), in.getLong()));
  }

  private static ByteBuffer contentOf(byte[] record) {
    return ByteBuffer.wrap(record).position(identityLength(record) + Long.BYTES);
  }
}
