package dev.icetug.verifier.findings;

import dev.icetug.verifier.findings.Finding.Severity;

/**
 * Everything that verification can report. The names appear in JSON output, so they never change.
 */
public enum FindingCode {
  DIFFERENT_TABLE(Severity.ERROR, "The target is another table", "Check --source and --target."),
  TARGET_BEHIND(
      Severity.ERROR,
      "The target is an earlier version of the source",
      "Stop the writers and run migrate again to catch up."),
  TARGET_AHEAD(
      Severity.ERROR,
      "The target has snapshots that the source lacks",
      "If it has been written since the cutover, add --allow-ahead. Otherwise give --target the"
          + " metadata file that the move published."),
  SNAPSHOT_MISSING(
      Severity.ERROR,
      "The target lacks snapshots of the source",
      "Move the table again, or add --current-snapshot-only if history was dropped on purpose."),
  METADATA_DIFFERS(
      Severity.ERROR, "A schema, spec, counter or snapshot field differs", Advice.MOVE_AGAIN),
  REF_DIFFERS(Severity.ERROR, "A branch, a tag or the current snapshot differs", Advice.MOVE_AGAIN),
  PROPERTY_DIFFERS(
      Severity.ERROR,
      "A table property differs",
      "Set the property at the target as the source has it."),
  STATISTICS_DIFFER(Severity.ERROR, "A statistics entry was lost or changed", Advice.MOVE_AGAIN),
  SOURCE_LOCATION(
      Severity.ERROR,
      "The target still names the source, and would read, write or delete files there",
      Advice.MOVE_AGAIN),
  OUTSIDE_TARGET(
      Severity.ERROR,
      "The target names a location outside its prefixes",
      "Give the --map options that the move used. If it used none, move the table again."),
  FILE_MISSING(Severity.ERROR, "A file is missing at the target", "Run copy or migrate again."),
  FILE_CORRUPT(Severity.ERROR, "A file at the target cannot be decoded", Advice.REPLACE),
  WRONG_SIZE(
      Severity.ERROR,
      "A file at the target does not have its recorded size, which Trino and others rely on",
      Advice.REPLACE),
  WRONG_COUNT(
      Severity.ERROR,
      "A file does not hold as many rows, files or deletes as are recorded for it",
      "Restore the file from a backup, or have an engine rewrite it."),
  FILES_MERGED(
      Severity.ERROR,
      "Two files of the source became one at the target",
      "Move the table again, with the two prefixes mapped to different targets."),
  MANIFEST_DIFFERS(
      Severity.ERROR, "Manifests or entries were lost, added or changed", Advice.MOVE_AGAIN),
  SEQUENCE_NUMBER_DIFFERS(
      Severity.ERROR,
      "A sequence number differs, which changes the deletes that apply",
      Advice.MOVE_AGAIN),
  PARTITION_DIFFERS(Severity.ERROR, "A partition value or summary differs", Advice.MOVE_AGAIN),
  ROW_ID_DIFFERS(Severity.ERROR, "Row lineage differs", Advice.MOVE_AGAIN),
  METRICS_DIFFER(
      Severity.ERROR,
      "Column bounds or counts differ, so filtered queries may skip rows",
      Advice.MOVE_AGAIN),
  DELETES_DIFFER(Severity.ERROR, "Position deletes hit other rows", Advice.MOVE_AGAIN),
  DELETES_HIDDEN(
      Severity.ERROR,
      "The order, bounds, field ids or footer of a delete file would make some readers skip"
          + " deletes",
      Advice.MOVE_AGAIN),
  BYTES_DIFFER(Severity.ERROR, "A copied file has other bytes", Advice.REPLACE),
  ATTRIBUTES_DIFFER(
      Severity.ERROR,
      "An owner, mode, ACL, extended attribute or erasure coding differs",
      "Run migrate again with --preserve. Erasure coding is fixed when a file is written, so delete"
          + " such a file at the target first."),
  ROWS_DIFFER(
      Severity.ERROR,
      "The rows differ",
      "Add --show-rows 5 to see some, and fix the other findings first."),

  DUPLICATE_KEYS(
      Severity.ERROR, "The key of the baseline has more duplicates than it had", Advice.ROLL_BACK),
  DUPLICATE_VECTOR(
      Severity.ERROR,
      "A data file has two deletion vectors, which readers refuse",
      Advice.ROLL_BACK),
  VECTOR_INCOMPLETE(
      Severity.ERROR,
      "A deletion vector misses earlier deletes, so deleted rows return",
      Advice.ROLL_BACK),
  VECTOR_MISMATCH(
      Severity.ERROR,
      "A deletion vector disagrees with its manifest entry or its footer",
      Advice.ROLL_BACK),
  DELETE_MISPLACED(
      Severity.ERROR,
      "A delete is in another partition or spec than its data file, so readers refuse or miss it",
      Advice.ROLL_BACK),
  LATE_POSITION_DELETES(
      Severity.ERROR,
      "A position delete file was added in format 3",
      "Upgrade the writer that added it, then run upgrade with --apply --convert-deletes --force."),
  ROW_ID_INVALID(
      Severity.ERROR, "Row ids are missing, repeated, or not below next-row-id", Advice.ROLL_BACK),
  DEFAULT_INVALID(
      Severity.ERROR,
      "Old rows do not read a column's initial default, or its type allows none",
      "Restore the column's default, or roll back the commit that rewrote the rows."),
  REWRITE_CHANGED_ROWS(
      Severity.ERROR, "A compaction changed rows or their lineage", Advice.ROLL_BACK),
  METADATA_INVALID(
      Severity.ERROR,
      "Iceberg's library cannot load the metadata, so Spark, Trino and Flink cannot open it",
      "Correct it with the writer that made it, or register an earlier metadata file that passes."),
  INACCESSIBLE(
      Severity.NOT_VERIFIED,
      "Storage failed or refused access",
      "Check credentials and the store, then verify again."),
  UNSUPPORTED(
      Severity.NOT_VERIFIED,
      "icetug cannot read this kind of table or file",
      "Compare it with an engine that can. For data files the level bytes needs no decoding:"
          + " --level bytes, or --verify bytes in migrate."),
  SOURCE_UNREADABLE(
      Severity.NOT_VERIFIED,
      "A source file is missing or damaged, so there is nothing to compare with",
      "Restore the file, or verify against a baseline taken earlier."),

  DESCENT_UNKNOWN(
      Severity.NOT_VERIFIED,
      "The target has moved on, and nothing shows that it once held this version of the source",
      "Give the --state-dir of the move, and a level that the move was verified at."),
  OLD_METADATA_UNREADABLE(
      Severity.WARNING,
      "An earlier metadata file is missing or damaged",
      "None, unless you mean to go back to that version. No reader opens it."),
  SOURCE_FLAW(
      Severity.WARNING,
      "The source already had this flaw",
      "The move did not cause it. Repair the table if your engines mind."),
  PROPERTY_NAMES_SOURCE(
      Severity.WARNING,
      "A property of the target mentions the source",
      "Change the property if something follows it."),
  EXTRA_METADATA(
      Severity.WARNING,
      "A property was added, or a key that Iceberg does not define differs",
      "Check that it is intended."),
  HISTORY_EXPIRED(
      Severity.WARNING,
      "Snapshots have expired since the baseline or the move",
      "None, if they were expired on purpose."),
  FILES_RENAMED(
      Severity.WARNING,
      "Data files have other names at the target, so their bytes were compared",
      "None, unless something relies on their names."),
  METADATA_ELSEWHERE(
      Severity.WARNING,
      "The target's metadata file lies outside the table that it describes",
      "Copy it to the table's metadata folder before registering it."),
  METADATA_NOT_PORTABLE(
      Severity.WARNING,
      "The metadata is sound, but in a form that Iceberg's library cannot load",
      "If Spark, Trino or Flink must read it, have its writer commit a version without that form."),
  FILES_OUTSIDE(
      Severity.WARNING,
      "Live files lie outside the table's folders",
      "Keep them. A backup or a copy of the table's folder does not hold them."),
  STALE_VERSION_HINT(
      Severity.WARNING,
      "The target's version hint names an earlier version, which some readers would use",
      "Write the current version into it, or remove it."),
  SHARED_STORAGE(Severity.WARNING, "The target does not stand alone", "Do not delete the source."),
  SHARING_UNKNOWN(
      Severity.WARNING,
      "It is unknown whether the target stands alone",
      "Before deleting the source, verify with write access to the target.");

  private static final class Advice {
    static final String MOVE_AGAIN =
        "Keep the source, and move the table again with icetug migrate to an empty target.";
    static final String ROLL_BACK =
        "Roll the table back to a snapshot before the fault, and fix the writer that made it.";
    static final String REPLACE =
        "Keep the source, and run migrate again. Add --overwrite if icetug did not make the copy.";
  }

  private final Severity severity;
  private final String meaning;
  private final String nextStep;

  FindingCode(Severity severity, String meaning, String nextStep) {
    this.severity = severity;
    this.meaning = meaning;
    this.nextStep = nextStep;
  }

  public Severity severity() {
    return severity;
  }

  public String meaning() {
    return meaning;
  }

  public String nextStep() {
    return nextStep;
  }
}
