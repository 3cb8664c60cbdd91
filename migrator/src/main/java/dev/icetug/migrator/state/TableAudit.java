package dev.icetug.migrator.state;

import dev.icetug.core.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * One table's part of the audit record. A step that is hard to undo is written down as an intent
 * before it is taken, and settled afterwards. An intent that a killed run leaves is settled by the
 * next run, and shows as {@code intended} until then.
 */
public final class TableAudit {
  private final AuditLog log;
  private final TableKey key;
  private final Runnable requireHeld;
  private final Warnings warnings;
  private final List<AuditEvent> unsaved = new ArrayList<>();
  private final List<AuditEvent> settledIntents = new ArrayList<>();

  /** Whether the events of a step may wait for {@link #save}, which the table's record calls. */
  private final boolean savedLater;

  TableAudit(
      AuditLog log, TableKey key, Runnable requireHeld, boolean savedLater, Warnings warnings) {
    this.log = log;
    this.key = key;
    this.requireHeld = requireHeld;
    this.savedLater = savedLater;
    this.warnings = warnings;
  }

  /** A step that is about to be taken. If its outcome is not known, it is left unsettled. */
  public final class Intent {
    private final AuditEvent planned;

    private Intent(AuditEvent planned) {
      this.planned = planned;
    }

    public void done() {
      done(planned);
    }

    /** For a step that went otherwise than planned, such as a deletion of fewer files. */
    public void done(AuditEvent actual) {
      settleAs(AuditEvent.now(actual.kind(), actual.facts()).asStep(planned.step()));
    }

    /** The step is known not to have been taken. */
    public void abandoned() {
      log.removeIntent(key, planned, warnings);
    }
  }

  /** The audit record that this is a part of. */
  public AuditLog log() {
    return log;
  }

  /** The table's events of one kind, and the unsettled intents of that kind, oldest first. */
  public List<AuditEvent> doneOrIntended(AuditEvent.Kind kind) {
    return log.withIntents(key.fileName(), warnings).stream()
        .filter(event -> event.isOrIntends(kind))
        .toList();
  }

  /** Throws if the intent cannot be written, and the step must then not be taken. */
  public Intent intend(AuditEvent event) {
    requireHeld.run();
    AuditEvent planned = event.asNewStep();
    log.addIntent(key, planned);
    // The run may have been paused while it wrote.
    requireHeld.run();
    return new Intent(planned);
  }

  /** Settles the intents of one kind that earlier runs have left. */
  public void settle(AuditEvent.Kind kind, Predicate<AuditEvent> happened) {
    for (AuditEvent intent : log.intentsOf(key, warnings)) {
      if (intent.kind() != kind || isSettled(intent)) {
        continue;
      }
      if (happened.test(intent)) {
        settleAs(intent.settledLater());
        save();
      } else {
        log.removeIntent(key, intent, warnings);
      }
    }
  }

  private synchronized boolean isSettled(AuditEvent intent) {
    return settledIntents.stream().anyMatch(settled -> settled.step().equals(intent.step()));
  }

  private synchronized void settleAs(AuditEvent event) {
    unsaved.add(event);
    settledIntents.add(event);
    // A registration may turn out to be a routine catch-up. Its intent covers it meanwhile.
    if (!savedLater || event.kind() != AuditEvent.Kind.REGISTERED) {
      save();
    }
  }

  synchronized void note(AuditEvent event) {
    unsaved.add(event);
  }

  synchronized void dropUnsaved() {
    unsaved.clear();
  }

  synchronized void replaceUnsaved(UnaryOperator<AuditEvent> change) {
    unsaved.replaceAll(change);
  }

  /** An intent stays for as long as its event could not be written. */
  synchronized void save() {
    if (unsaved.isEmpty() || log.add(key, unsaved, warnings)) {
      settledIntents.forEach(intent -> log.removeIntent(key, intent, warnings));
    }
    unsaved.clear();
    settledIntents.clear();
  }
}
