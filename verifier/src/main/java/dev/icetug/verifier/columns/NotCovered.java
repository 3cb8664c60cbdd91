package dev.icetug.verifier.columns;

/** The file holds something that is left to Iceberg's own reader. */
final class NotCovered extends RuntimeException {
  private static final long serialVersionUID = 1;

  NotCovered(String what) {
    super(what);
  }
}
