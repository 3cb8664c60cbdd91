package dev.icetug.rewriter;

import dev.icetug.core.table.GivenUp;
import java.util.Optional;
import java.util.Set;
import org.immutables.value.Value;

/**
 * How to rewrite a table.
 *
 * @param staging by default a new folder in the table's metadata folder
 * @param since makes the run incremental
 * @param givenUp the state of writers that may be left behind with the history
 * @param adoptLeftovers whether to look at the target for files of an interrupted run
 * @param adoptNewest whether the newest metadata file may be adopted too, because the caller knows
 *     it to be unchanged since it was published
 * @param damaged files at the target that are never adopted, since a check has found them damaged
 * @param lastingFirst whether to plan first the data files that maintenance will remove last
 * @param refuseArchived whether to look at the source for files that must be restored first
 * @param scratch whether staging is a private local folder that the caller removes after a look
 */
@Value.Builder
public record RewriteOptions(
    Optional<String> staging,
    Optional<Since> since,
    boolean currentSnapshotOnly,
    GivenUp givenUp,
    boolean allowDormantDeletes,
    boolean adoptLeftovers,
    boolean adoptNewest,
    Set<String> damaged,
    boolean lastingFirst,
    boolean refuseArchived,
    boolean scratch,
    boolean dryRun) {
  /** What an earlier run already moved. */
  public sealed interface Since {}

  /**
   * The user's word that all up to a version of the source has been moved.
   *
   * @param previous that run's staging folder, for when the target cannot be reached
   */
  public record StartVersion(String file, Optional<String> previous) implements Since {}

  /** A metadata file at the target that is known to be sound. */
  public record VerifiedTarget(String file) implements Since {}

  /**
   * A version at the target that has commits of its own, and is to be discarded. Its expiry may
   * have left files behind that it no longer reaches, and that the source still does.
   */
  public record DiscardedTarget(String file) implements Since {}

  /** Starts from a full rewrite with all history, staged in the table's metadata folder. */
  public static Builder builder() {
    return new Builder()
        .currentSnapshotOnly(false)
        .givenUp(GivenUp.NOTHING)
        .allowDormantDeletes(false)
        .adoptLeftovers(false)
        .adoptNewest(false)
        .lastingFirst(false)
        .refuseArchived(false)
        .scratch(false)
        .dryRun(false);
  }

  public Builder toBuilder() {
    return new Builder().from(this);
  }

  /** Its methods are generated from the components. */
  public static final class Builder extends RewriteOptionsBuilder {}
}
