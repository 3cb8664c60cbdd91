package dev.icetug.verifier.options;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.job.JobOptions;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.rows.ScanTask;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What to verify, and how deeply.
 *
 * @param sample the share of files whose bytes and rows are read, from just above 0 to 1
 * @param showRows how many differing rows a finding may quote; rows are private, so 0 by default
 * @param verifiedCopy an earlier metadata file of the target that passed at this level or a deeper
 *     one, so that only what is new needs reading
 * @param mode which version of the source the target is expected to be
 * @param job has a MapReduce job read the bytes and rows
 * @param preserve the attributes that files and folders must share with their sources
 * @param provenEarlier the level at which this very version of the source is recorded to have
 *     passed against this copy
 */
public record VerifyOptions(
    MappingSpec prefixes,
    Level level,
    Snapshots snapshots,
    boolean currentSnapshotOnly,
    boolean allowDormantDeletes,
    double sample,
    long seed,
    int showRows,
    Optional<String> verifiedCopy,
    ComparisonMode mode,
    Optional<JobOptions> job,
    Set<Attribute> preserve,
    Optional<Level> provenEarlier) {
  /** How the target's version relates to the source's. */
  public enum ComparisonMode {
    SAME,
    /** It is known to be behind, and only its snapshots are to be judged. */
    EARLIER,
    /** It holds the source's version, and may have had commits since. */
    AHEAD,
    /** It was upgraded or compacted after a baseline, and each ref has the rows that it had. */
    REWRITTEN,
    /**
     * Like {@link #REWRITTEN}, but rows were written too, so only the baseline's own snapshots have
     * its rows.
     */
    WRITTEN_SINCE;

    /** Whether rows are compared, rather than files. */
    public boolean isLogical() {
      return this == REWRITTEN || this == WRITTEN_SINCE;
    }
  }

  /** Each level includes those before it. */
  public enum Level {
    STRUCTURE,
    BYTES,
    ROWS;

    public boolean includes(Level other) {
      return compareTo(other) >= 0;
    }
  }

  /** The snapshots whose rows are read. */
  public enum Snapshots {
    CURRENT,
    REFS,
    ALL;

    public List<TableDocument.Snapshot> of(TableDocument table) {
      Set<Long> heads =
          table.refs().values().stream()
              .map(ref -> ref.number("snapshot-id"))
              .collect(Collectors.toSet());
      return table.snapshots().values().stream()
          .filter(
              snapshot ->
                  this == ALL
                      || snapshot.id() == table.currentSnapshotId()
                      || (this == REFS && heads.contains(snapshot.id())))
          .toList();
    }
  }

  public static Builder builder(MappingSpec prefixes) {
    return new Builder(prefixes);
  }

  /** Starts from the structure of the whole table, unsampled and in this process. */
  public static final class Builder {
    private final MappingSpec prefixes;
    private Level level = Level.STRUCTURE;
    private Snapshots snapshots = Snapshots.REFS;
    private boolean currentSnapshotOnly;
    private boolean allowDormantDeletes;
    private double sample = 1;
    private long seed;
    private int showRows;
    private Optional<String> verifiedCopy = Optional.empty();
    private ComparisonMode mode = ComparisonMode.SAME;
    private Optional<JobOptions> job = Optional.empty();
    private Set<Attribute> preserve = Set.of();

    private Optional<Level> provenEarlier = Optional.empty();

    private Builder(MappingSpec prefixes) {
      this.prefixes = prefixes;
    }

    private Builder(MappingSpec prefixes, VerifyOptions like) {
      this.prefixes = prefixes;
      this.level = like.level();
      this.snapshots = like.snapshots();
      this.currentSnapshotOnly = like.currentSnapshotOnly();
      this.allowDormantDeletes = like.allowDormantDeletes();
      this.sample = like.sample();
      this.seed = like.seed();
      this.showRows = like.showRows();
      this.verifiedCopy = like.verifiedCopy();
      this.mode = like.mode();
      this.job = like.job();
      this.preserve = like.preserve();
      this.provenEarlier = like.provenEarlier();
    }

    public Builder provenEarlier(Optional<Level> provenEarlier) {
      this.provenEarlier = provenEarlier;
      return this;
    }

    public Builder level(Level level) {
      this.level = level;
      return this;
    }

    public Builder snapshots(Snapshots snapshots) {
      this.snapshots = snapshots;
      return this;
    }

    public Builder currentSnapshotOnly(boolean currentSnapshotOnly) {
      this.currentSnapshotOnly = currentSnapshotOnly;
      return this;
    }

    public Builder allowDormantDeletes(boolean allowDormantDeletes) {
      this.allowDormantDeletes = allowDormantDeletes;
      return this;
    }

    public Builder sample(double sample) {
      this.sample = sample;
      return this;
    }

    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    public Builder showRows(int showRows) {
      this.showRows = showRows;
      return this;
    }

    public Builder verifiedCopy(String verifiedCopy) {
      this.verifiedCopy = Optional.of(verifiedCopy);
      return this;
    }

    public Builder mode(ComparisonMode mode) {
      this.mode = mode;
      return this;
    }

    public Builder job(JobOptions job) {
      this.job = Optional.of(job);
      return this;
    }

    public Builder preserve(Set<Attribute> preserve) {
      this.preserve = preserve;
      return this;
    }

    public VerifyOptions build() {
      return new VerifyOptions(
          prefixes,
          level,
          snapshots,
          currentSnapshotOnly,
          allowDormantDeletes,
          sample,
          seed,
          showRows,
          verifiedCopy,
          mode,
          job,
          preserve,
          provenEarlier);
    }
  }

  /** These options with other mappings. */
  public VerifyOptions withPrefixes(MappingSpec other) {
    return new Builder(other, this).build();
  }

  public Builder toBuilder() {
    return new Builder(prefixes, this);
  }

  /** These options for a logical comparison, which always reads all rows in this process. */
  public VerifyOptions logical(ComparisonMode later) {
    return builder(prefixes)
        .level(Level.ROWS)
        .snapshots(snapshots)
        .currentSnapshotOnly(currentSnapshotOnly)
        .allowDormantDeletes(allowDormantDeletes)
        .seed(seed)
        .showRows(showRows)
        .mode(later)
        .build();
  }

  /**
   * A number in [0, 1) that depends only on the seed and the facts. A file below the share is read.
   */
  public double sampleValue(String facts) {
    return sampleValue(seed, facts);
  }

  /** Hashes only values that a move preserves, so both sides sample the same files. */
  public static double sampleValue(long seed, ScanTask task) {
    return sampleValue(
        seed,
        task.data().snapshotId()
            + " "
            + task.ordinal()
            + " "
            + task.data().size()
            + " "
            + task.data().records());
  }

  private static double sampleValue(long seed, String facts) {
    return (Hashing.xxh3_64(seed).hashCharsToLong(facts) >>> 11) / (double) (1L << 53);
  }
}
