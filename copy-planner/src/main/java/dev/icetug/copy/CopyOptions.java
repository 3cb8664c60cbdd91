package dev.icetug.copy;

import dev.icetug.core.io.Attribute;
import java.util.Optional;
import java.util.Set;

/**
 * How to treat what is already at the target.
 *
 * @param trustSizes adopt an existing data file of the right length without reading it
 * @param distCp hands data files to DistCp; rewritten files are always copied in-process
 * @param neighbours the UUIDs of other tables that may have files in the same metadata folder
 * @param recorder is told of each file that the target lacks
 * @param preserve the attributes that files and folders get from their sources
 */
public record CopyOptions(
    Overwrite overwrite,
    boolean trustSizes,
    Optional<DistCpEngine> distCp,
    Bandwidth bandwidth,
    boolean dryRun,
    Set<String> neighbours,
    CopyRecorder recorder,
    Set<Attribute> preserve) {
  /** Which differing files may be replaced, after their bytes are saved. */
  public enum Overwrite {
    NEVER,
    /** Any but those that are the source's own under another name. */
    TARGET_ONLY,
    ANY
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts from an in-process copy that replaces nothing. */
  public static final class Builder {
    private Overwrite overwrite = Overwrite.NEVER;
    private boolean trustSizes;
    private Optional<DistCpEngine> distCp = Optional.empty();
    private Bandwidth bandwidth = Bandwidth.UNLIMITED;
    private boolean dryRun;
    private Set<String> neighbours = Set.of();

    private CopyRecorder recorder = CopyRecorder.NONE;

    private Set<Attribute> preserve = Set.of();

    private Builder() {}

    public Builder preserve(Set<Attribute> preserve) {
      this.preserve = preserve;
      return this;
    }

    public Builder overwrite(Overwrite overwrite) {
      this.overwrite = overwrite;
      return this;
    }

    public Builder trustSizes(boolean trustSizes) {
      this.trustSizes = trustSizes;
      return this;
    }

    public Builder distCp(DistCpEngine distCp) {
      this.distCp = Optional.of(distCp);
      return this;
    }

    public Builder bandwidth(Bandwidth bandwidth) {
      this.bandwidth = bandwidth;
      return this;
    }

    public Builder dryRun(boolean dryRun) {
      this.dryRun = dryRun;
      return this;
    }

    public Builder neighbours(Set<String> neighbours) {
      this.neighbours = neighbours;
      return this;
    }

    public Builder recorder(CopyRecorder recorder) {
      this.recorder = recorder;
      return this;
    }

    public CopyOptions build() {
      return new CopyOptions(
          overwrite, trustSizes, distCp, bandwidth, dryRun, neighbours, recorder, preserve);
    }
  }
}
