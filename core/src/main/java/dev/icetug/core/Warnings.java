package dev.icetug.core;

import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** What a user should know about a run that goes on regardless. Safe for concurrent use. */
public final class Warnings {
  private static final int KEPT = 20;

  /** The names appear in JSON output, so they never change. */
  public enum Code {
    WRONG_RECORDED_SIZE,
    WRONG_RECORDED_COUNT,
    OLD_METADATA_DROPPED,
    STATISTICS_DROPPED,
    UNKNOWN_STATISTICS,
    UNMAPPED_DELETE_ROW,
    DORMANT_DELETE_ACTIVATED,
    BARE_DELETION_VECTOR,
    PROPERTY_NAMES_SOURCE,
    HISTORY_DROPPED,
    TARGET_UNREACHABLE,
    PLAN_NOT_USED,
    JOURNAL_NOT_SAVED,
    FILES_REPLACED,
    FILES_MENDED,
    SHARED_JOB_FAILED,
    TWO_CATALOGS,
    SHARED_STORAGE,
    SOURCE_DROPPED,
    TABLE_RENAMED,
    TABLE_REPLACED,
    OTHER_TABLE_IN_FOLDER,
    TEMPORARY_ENTRY,
    FOLDER_NOT_SEARCHED,
    UNMATCHED_NAME,
    ALREADY_RETIRED,
    NOT_COMPARED,
    RECORD_DAMAGED,
    PROOF_REVOKED,
    PROOF_NOT_SAVED,

    PROPERTY_IGNORED,
    SERVER_SIDE_COPY_NOT_USED,
    HISTORY_NOT_SERVED,
    ENTRY_NOT_RESTORABLE,
    ENTRY_REPLACED,
    MAINTENANCE_OFF,

    SIZES_UNKNOWN,
    AUDIT_NOT_SAVED,
    AUDIT_DAMAGED,
    NAMESPACE_DIFFERS,
    NAMESPACE_INCOMPLETE,
    VIEW_NAMES_OLD_PLACE,
    VIEW_READS_UNMOVED,
    VIEW_FILE_DELETED,
    SCRATCH_LEFT,
    WRITER_STATE_DROPPED,
    ACCESS_NARROWED,
    NO_STORE_CHECKSUM
  }

  /** One warning about one file. */
  public record Warning(Code code, String location, String message) {}

  private final BoundedGroups<Code, Warning> samples =
      new BoundedGroups<>(
          KEPT, Comparator.comparing(Warning::location).thenComparing(Warning::message));

  public void add(Code code, String location, String message) {
    add(new Warning(code, location, message));
  }

  public void add(Warning warning) {
    samples.add(warning.code(), warning);
  }

  /** Only for showing them. A step that must know what happened gets that in a result. */
  public List<BoundedGroups.Group<Code, Warning>> groups() {
    return samples.groups();
  }

  public boolean has(Code code) {
    return groups().stream().anyMatch(group -> group.key() == code);
  }

  /** Passes on each warning that was kept, to a log or a listener. */
  public void forEach(Consumer<Warning> receiver) {
    groups().forEach(group -> group.samples().forEach(receiver));
  }

  /** Takes over the warnings of every kind but one. */
  public void addAllBut(Code leftOut, Warnings other) {
    other.groups().stream().filter(group -> group.key() != leftOut).forEach(samples::addAll);
  }

  /** Takes over the warnings that another collector kept. */
  public void addAll(Warnings other) {
    other.groups().forEach(group -> samples.addAll(group));
  }
}
