package dev.icetug.verifier.table;

import dev.icetug.core.io.FileInfo;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.rows.RowDigest;
import dev.icetug.verifier.rows.ScanTask;
import dev.icetug.verifier.spill.KeyTable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the verifications of one run have learnt by reading a table's files. When maintenance
 * overtakes one of them, the next is spared those reads. Safe for concurrent use.
 */
public final class RememberedReads {
  private static final int ROW_DIGEST_NUMBERS = 5;
  private static final int SHA256_NUMBERS = 4;

  private final Optional<KeyTable> facts;

  private RememberedReads(Optional<KeyTable> facts) {
    this.facts = facts;
  }

  public static RememberedReads empty() {
    return new RememberedReads(Optional.of(new KeyTable(0)));
  }

  /** For a verification that is not repeated. */
  public static RememberedReads never() {
    return new RememberedReads(Optional.empty());
  }

  /**
   * What was found of a file and its copy.
   *
   * @param equalBytes false if they were not compared
   */
  public record Compared(long sourceLength, boolean equalBytes) {}

  /** It holds only for as long as the copy is unchanged. */
  public void add(String source, String target, FileInfo copy, Compared found) {
    if (facts.isPresent()) {
      put(
          pairKey(source, target, copy),
          (found.sourceLength() + 1) * 2 + (found.equalBytes() ? 1 : 0));
    }
  }

  public Optional<Compared> find(String source, String target, FileInfo copy) {
    long packed = facts.isPresent() ? get(pairKey(source, target, copy)) : 0;
    return packed == 0
        ? Optional.empty()
        : Optional.of(new Compared(packed / 2 - 1, packed % 2 == 1));
  }

  private static String pairKey(String source, String target, FileInfo copy) {
    return String.join("\n", source, target, Long.toString(copy.length()), copy.version());
  }

  /** These reads, or else ones that last only as long as the caller holds them. */
  public RememberedReads orTemporary() {
    return facts.isPresent() ? this : empty();
  }

  /** Equal for the tasks of one side of a table that yield the same rows. */
  public static String rowsKey(Side side, TableDocument table, ScanTask task) {
    Object nameMapping =
        table.root().object("properties").values().get("schema.name-mapping.default");
    String key =
        String.join("\n", side.name(), String.valueOf(nameMapping), task.identity().toString());
    return KeyTable.keyOf(key).toString();
  }

  public boolean hasRows(String key) {
    return facts.isPresent() && get(key) != 0;
  }

  public void addRows(String key, RowDigest digest) {
    rows(key, () -> digest);
  }

  /** The digest of a task, which is read unless it is remembered. */
  public RowDigest rows(Side side, TableDocument table, ScanTask task, Supplier<RowDigest> reader) {
    return facts.isEmpty() ? reader.get() : rows(rowsKey(side, table, task), reader);
  }

  private RowDigest rows(String key, Supplier<RowDigest> reader) {
    long[] numbers =
        numbers(
            key,
            ROW_DIGEST_NUMBERS,
            () -> {
              RowDigest read = reader.get();
              return new long[] {
                read.rows(),
                read.values().high(),
                read.values().low(),
                read.lineage().high(),
                read.lineage().low()
              };
            });
    return new RowDigest(
        numbers[0],
        new RowDigest.Sum(numbers[1], numbers[2]),
        new RowDigest.Sum(numbers[3], numbers[4]));
  }

  /** A file's SHA-256 in hexadecimal, which is read unless it is remembered. */
  public String sha256(String location, FileInfo file, Supplier<String> reader) {
    if (facts.isEmpty()) {
      return reader.get();
    }
    long[] numbers =
        numbers(
            pairKey("sha256", location, file),
            SHA256_NUMBERS,
            () -> {
              long[] read = new long[SHA256_NUMBERS];
              ByteBuffer.wrap(HexFormat.of().parseHex(reader.get())).asLongBuffer().get(read);
              return read;
            });
    return Arrays.stream(numbers)
        .mapToObj(HexFormat.of()::toHexDigits)
        .collect(Collectors.joining());
  }

  /** The key itself is set last, and says that the numbers under it are complete. */
  private long[] numbers(String key, int count, Supplier<long[]> reader) {
    if (get(key) != 0) {
      return IntStream.range(0, count).mapToLong(index -> get(index + " " + key)).toArray();
    }
    long[] numbers = reader.get();
    for (int index = 0; index < count; index++) {
      put(index + " " + key, numbers[index]);
    }
    put(key, 1);
    return numbers;
  }

  private synchronized long get(String key) {
    return facts.orElseThrow().get(KeyTable.keyOf(key));
  }

  private synchronized void put(String key, long value) {
    facts.orElseThrow().merge(KeyTable.keyOf(key), value, (old, now) -> now);
  }
}
