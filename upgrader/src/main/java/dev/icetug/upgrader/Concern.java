package dev.icetug.upgrader;

/** One thing that the check found. */
public record Concern(Code code, String location, String message) {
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
    ENGINE_BLOCKED(Weight.BLOCKING, "Upgrade or retire that access path first."),
    ENGINE_UNKNOWN(
        Weight.BLOCKING, "Try it on a rehearsal, and record the result with --engine-facts."),
    ENGINE_CAUTION(Weight.WARNING, "Try that access path on a rehearsal."),
    NO_INVENTORY(Weight.WARNING, "List every reader and writer with --engines."),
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
