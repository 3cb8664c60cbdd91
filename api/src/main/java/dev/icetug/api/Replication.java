package dev.icetug.api;

import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.service.ReplicateOperation;
import java.time.Duration;

/**
 * Keeps verified copies of tables current, until its rounds are done or a {@link RunListener}
 * cancels it.
 */
public final class Replication extends Operation {
  private Replication(Choices choices) {
    super("replicate", choices, Builder.class);
  }

  /** Starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  ReplicationResult run(Call call) {
    ReplicateRequest request = call.request(ReplicateRequest.class);
    Replicator replicator =
        new ReplicateOperation(call.open(request.catalogs())).prepare(request, call::tell);
    return ReplicationResult.of(replicator.run(call.command()), call.translator());
  }

  /** Chooses the options. */
  public static final class Builder extends ViewNamesBuilder<Builder> {
    private Builder() {}

    /** Verifies what is new at this level. The default is {@link Level#BYTES}. */
    public Builder verify(Level level) {
      return set("--verify", level);
    }

    /** Sets the time between the starts of two rounds. The default is 30 seconds. */
    public Builder every(Duration time) {
      return set("--every", time);
    }

    /** Ends after so many rounds, once their work is done. */
    public Builder rounds(long count) {
      return set("--rounds", count);
    }

    /** Also deletes what a {@link Pruning} would, once it has been unreachable for so long. */
    public Builder pruneAfter(Duration time) {
      return set("--prune-after", time);
    }

    /** The time within which every file of each replica is read again. The default is 30 days. */
    public Builder scrubEvery(Duration time) {
      return set("--scrub-every", time);
    }

    /**
     * Says that a table at the target which cannot be read cites no file of another. Calls add up.
     */
    public Builder assumeUnrelated(String table) {
      return add("--assume-unrelated", table);
    }

    /** Drops the target's entry, never its files, when the source drops a table. */
    public Builder propagateDrops() {
      return on("--propagate-drops");
    }

    /**
     * Accepts a table that was dropped and created again, and keeps the old entry under another
     * name.
     */
    public Builder replaceRecreated() {
      return on("--replace-recreated");
    }

    /** Allows an entry of a REST catalog to be replaced where no commit can express the change. */
    public Builder replaceEntry() {
      return on("--replace-entry");
    }

    /** Adopts data files that are already at the target by their length alone. */
    public Builder trustSizes() {
      return on("--trust-sizes");
    }

    /** Copies at most so many megabytes a second through this process, for all tables together. */
    public Builder bandwidth(double megabytes) {
      return with(Limits.bandwidth(megabytes));
    }

    /**
     * Holds files and folders to exactly the owners, groups, modes, ACLs, extended attributes and
     * erasure coding of their sources. Without this, the first four are carried as far as the
     * target allows.
     */
    public Builder preserve() {
      return preserve(Attribute.OWNER, Attribute.values());
    }

    /** Like {@link #preserve()}, for these attributes alone. */
    public Builder preserve(Attribute first, Attribute... more) {
      return set("--preserve", Attribute.listOf(first, more));
    }

    /** Gives rewritten files new names. */
    public Builder sideBySide() {
      return on("--side-by-side");
    }

    /** The options are checked against each other when the operation is run. */
    public Replication build() {
      return new Replication(choices());
    }
  }
}
