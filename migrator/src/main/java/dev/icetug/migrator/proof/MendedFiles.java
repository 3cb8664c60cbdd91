package dev.icetug.migrator.proof;

import dev.icetug.copy.Backups;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.TableRecord;
import java.time.Instant;
import java.util.List;
import java.util.TreeSet;

/**
 * Counts the lost and damaged files that were written again, and reports them. Safe for concurrent
 * use.
 */
public final class MendedFiles {
  private static final int NAMED = 20;

  private final TreeSet<String> examples = new TreeSet<>();
  private long lost;
  private long damaged;

  /** {@code replaced} is false for a file that was missing. */
  public synchronized void add(String file, boolean replaced) {
    if (replaced) {
      damaged++;
    } else {
      lost++;
    }
    examples.add(file);
    if (examples.size() > NAMED) {
      examples.pollLast();
    }
  }

  public synchronized boolean isEmpty() {
    return examples.isEmpty();
  }

  /** Gives a warning and an audit event, unless nothing was mended. */
  public synchronized void report(TableRecord record, Backups backups, Warnings warnings) {
    if (examples.isEmpty()) {
      return;
    }
    String text =
        "Mended %s at the target (%d lost, %d damaged), such as %s."
            .formatted(Quantities.count(lost + damaged, "file"), lost, damaged, examples.first());
    warnings.add(Warnings.Code.FILES_MENDED, examples.first(), text + describe(backups));
    JsonObject facts =
        new JsonObject()
            .put("lost", lost)
            .put("damaged", damaged)
            .put("files", List.copyOf(examples));
    try {
      record
          .audit()
          .intend(AuditEvent.of(AuditEvent.Kind.MENDED, record.key().name(), facts))
          .done();
    } catch (IcetugException e) {
      warnings.add(
          Warnings.Code.AUDIT_NOT_SAVED,
          record.key().name(),
          "The audit record lacks this mend. " + e.problem());
    }
  }

  private String describe(Backups backups) {
    if (damaged == 0) {
      return "";
    }
    try {
      long bytes = backups.removeOld(Instant.now());
      return bytes == 0
          ? ""
          : " The damaged bytes are in %s, which holds %s and keeps them for at least %d days."
              .formatted(backups.location(), Quantities.bytes(bytes), Backups.DAMAGE_KEPT.toDays());
    } catch (IcetugException e) {
      return " The damaged bytes are in %s, where older ones could not be removed. %s"
          .formatted(backups.location(), e.problem());
    }
  }
}
