package dev.icetug.upgrader;

import dev.icetug.core.IcetugException;
import dev.icetug.verifier.model.ValueFormatter;

/** One thing that the check found. */
public record Concern(Code code, String location, String message) {
  /** For a file that is missing, damaged, archived, or in a form that icetug cannot decode. */
  static Concern ofUnreadable(String file, IcetugException failure) {
    return new Concern(codeOf(failure, Code.FILE_UNREADABLE), file, ValueFormatter.reason(failure));
  }

  /** A sound file never gets the code for a lost one, since that would revoke a copy's proof. */
  static Code codeOf(IcetugException failure, Code ifLost) {
    return switch (failure.code()) {
      case UNSUPPORTED_FORMAT, ENCRYPTED -> Code.UNSUPPORTED;
      case ARCHIVED_FILE -> Code.ARCHIVED;
      default -> ifLost;
    };
  }

  boolean isFatal() {
    return code.weight() == Weight.FATAL;
  }

  /** How much a concern counts. */
  public enum Weight {
    /** The upgrade cannot be done. */
    FATAL,
    /** It is done only with force. */
    BLOCKING,
    WARNING
  }

  /** The names appear in JSON output, so they never change. */
  public enum Code {
    OLD_MANIFESTS(
        Weight.FATAL,
        "Rewrite the table's manifests with an engine, and expire the older snapshots."),
    COUNT_TOO_LOW(
        Weight.FATAL,
        "Row ids would repeat. Have an engine rewrite the data files and the manifests, and expire"
            + " the older snapshots."),
    FILE_UNREADABLE(Weight.FATAL, "Restore the file, or have an engine rewrite it."),
    HISTORY_UNREADABLE(
        Weight.FATAL,
        "Expire those snapshots with an engine, or restore their files. If the expiry fails on a"
            + " lost file, run it without deleting files."),
    ARCHIVED(Weight.FATAL, "Restore the file from its archive, and run the command again."),
    UNSUPPORTED(
        Weight.FATAL,
        "Have an engine rewrite the file in a form that icetug reads, or upgrade the table with"
            + " that engine."),
    RESERVED_COLUMN(Weight.FATAL, "Rename the column."),
    TRIAL_FAILED(
        Weight.FATAL,
        "Have an engine compact the table or correct its metadata, or leave out"
            + " --convert-deletes."),
    DELETE_FIELD_IDS(Weight.BLOCKING, "Have the engine that wrote the deletes compact the table."),
    ENGINE_BLOCKED(
        Weight.BLOCKING, "Upgrade or retire that access path first, or accept it with --waive."),
    ENGINE_UNKNOWN(
        Weight.BLOCKING,
        "Run probe and give its results with --probed, or try it on a rehearsal and record the"
            + " result with --engine-facts."),
    WORKLOAD_DIFFERS(
        Weight.BLOCKING,
        "Run the statement yourself on the rehearsal, and take it up with the engine's makers."),
    WORKLOAD_FAILED(
        Weight.BLOCKING, "Correct the statement or the access path, or accept it with --waive."),
    GATE_MISSED(
        Weight.BLOCKING,
        "See the timings. Try --convert-deletes, a compaction, or more --repeats."),
    WORKLOAD_NOT_RUN(
        Weight.WARNING,
        "Give it a jdbc_url and statements, or run its statements on the rehearsal yourself."),
    NOT_PROBED(Weight.WARNING, "Run probe again with this inventory."),
    NO_WAY_BACK(
        Weight.WARNING,
        "Only a recovery copy would take the table back, without its later writes."),
    ENGINE_CAUTION(Weight.WARNING, "Try that access path on a rehearsal."),
    ENGINE_WAIVED(
        Weight.WARNING, "Make sure that it no longer uses the table, or try it on a rehearsal."),
    COUNT_TOO_HIGH(
        Weight.WARNING,
        "Row ids will have gaps, which is harmless. Rewrite the file if your engines count rows"
            + " from metadata."),
    METADATA_CHANGED(Weight.WARNING, "Check that the table's other writers do not depend on it."),
    NO_INVENTORY(Weight.WARNING, "List every reader and writer with --engines."),
    ROW_IDS_DEFERRED(
        Weight.WARNING, "Publish first and run the upgrade again, or leave it to the next commit."),
    BRANCH_LEFT(Weight.WARNING, "Add --branch for it, or let its next commit assign row ids.");

    private final Weight weight;
    private final String nextStep;

    Code(Weight weight, String nextStep) {
      this.weight = weight;
      this.nextStep = nextStep;
    }

    public Weight weight() {
      return weight;
    }

    public String nextStep() {
      return nextStep;
    }
  }
}
