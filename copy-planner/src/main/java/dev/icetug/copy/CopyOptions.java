package dev.icetug.copy;

import dev.icetug.core.io.Attribute;
import java.util.Optional;
import java.util.Set;
import org.immutables.value.Value;

/**
 * How to treat what is already at the target.
 *
 * @param trustSizes adopt an existing data file of the right length without reading it
 * @param distCp hands data files to DistCp; rewritten files are always copied in-process
 * @param neighbours the UUIDs of other tables that may have files in the same metadata folder
 * @param continuesCopy the caller has just found an earlier version of the table in that folder, so
 *     the folder is not searched for other tables again
 * @param recorder is told of each file that the target lacks
 * @param proof is told of each proven file. The journal then holds only the others.
 * @param ownFiles those that are replaced whatever {@code overwrite} says, if they are damaged
 * @param readBack prove a new file even if its store does not vouch for it, by reading it back
 * @param preserve the attributes that files and folders get from their sources
 */
@Value.Builder
public record CopyOptions(
    Overwrite overwrite,
    boolean trustSizes,
    Optional<DistCpEngine> distCp,
    Bandwidth bandwidth,
    boolean dryRun,
    Set<String> neighbours,
    boolean continuesCopy,
    CopyRecorder recorder,
    Optional<CopyProof> proof,
    OwnFiles ownFiles,
    boolean readBack,
    Set<Attribute> preserve) {
  /** Which differing files may be replaced, after their bytes are saved. */
  public enum Overwrite {
    NEVER,
    /** Any but those that are the source's own under another name. */
    TARGET_ONLY,
    ANY
  }

  /** Starts from an in-process copy that replaces nothing. */
  public static Builder builder() {
    return new Builder()
        .overwrite(Overwrite.NEVER)
        .trustSizes(false)
        .bandwidth(Bandwidth.UNLIMITED)
        .dryRun(false)
        .continuesCopy(false)
        .readBack(false)
        .ownFiles(OwnFiles.NONE)
        .recorder(CopyRecorder.NONE);
  }

  public Builder toBuilder() {
    return new Builder().from(this);
  }

  /** Its methods are generated from the components. */
  public static final class Builder extends CopyOptionsBuilder {}
}
