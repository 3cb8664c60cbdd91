package dev.icetug.verifier.compare;

import dev.icetug.core.JsonObject;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.rows.Decoded;
import dev.icetug.verifier.rows.RowDigest;
import dev.icetug.verifier.rows.ScanTask;
import dev.icetug.verifier.table.RememberedReads;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/**
 * What a job read of one table. It holds only reads that went well: all else is read again
 * in-process, so the findings are the same with and without a job.
 */
public final class JobResults {
  private final Function<String, Optional<JsonObject>> byKey;
  private final Decoded decoded;
  private final LongAdder used = new LongAdder();

  public JobResults(Function<String, Optional<JsonObject>> byKey, Decoded decoded) {
    this.byKey = byKey;
    this.decoded = decoded;
  }

  public static JobResults none() {
    return new JobResults(key -> Optional.empty(), Decoded.NOTHING);
  }

  public static String bytesKey(String source, String target) {
    return "bytes\n" + source + "\n" + target;
  }

  /** How many results have been asked for and found. */
  public long used() {
    return used.sum();
  }

  Decoded decoded() {
    return decoded;
  }

  Optional<Contents.Comparison> equalBytes(String source, String target) {
    return find(bytesKey(source, target))
        .map(json -> new Contents.Comparison(true, json.flag("by_checksum")));
  }

  Optional<RowDigest> rows(Side side, TableDocument table, ScanTask task) {
    return find(RememberedReads.rowsKey(side, table, task)).map(RowDigest::from);
  }

  private Optional<JsonObject> find(String key) {
    Optional<JsonObject> found = byKey.apply(key);
    if (found.isPresent()) {
      used.increment();
    }
    return found;
  }
}
