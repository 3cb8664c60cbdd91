package dev.icetug.migrator.replica;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.Clock;
import dev.icetug.core.Moment;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.scrub.HeldCopy;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.migrator.table.TableTask;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** What a replication knows of one table. Safe for concurrent use. */
final class Replica {
  /**
   * The version that the replica holds.
   *
   * @param source the source's metadata file
   * @param writtenMillis the time that the file records
   * @param targetPointers what the target may point to while nobody else has written there
   */
  record Held(String source, long writtenMillis, Set<String> targetPointers) {
    static final Held NOTHING = new Held("", 0, Set.of());
  }

  /**
   * The target's state as this run left it, against which a commit by somebody else is detected. It
   * is kept when the table fails, because it cannot be worked out again while the source is down.
   *
   * @param newestFile the newest version that this run may have published
   * @param newestMillis the time that this file records
   */
  record Watch(TableTask task, String newestFile, long newestMillis, Set<String> targetPointers) {}

  /** The table's record as the last move left it. */
  record Recorded(TableKey key, CopyHistory.Saved saved) {
    /** The record's folder, reached through the connection of {@code setup}. */
    StateFolder folder(MigrationSetup setup) {
      return saved.folder().through(setup.sides(), key);
    }

    Proof proof(MigrationSetup setup) {
      return Proof.of(folder(setup), saved.state());
    }
  }

  /**
   * The one piece of work that may write the table. Checks and scrubs only read it, and go on
   * meanwhile.
   */
  enum Work {
    IDLE,
    ADMITTING,
    /** A catch-up waits for a thread. */
    QUEUED,
    /** A thread copies or prunes the table. */
    RUNNING
  }

  /** Work on a claimed table gets this long to end, so that a short catch-up is not cut off. */
  private static final Duration TIME_TO_FINISH = Duration.ofSeconds(3);

  private static final Duration BETWEEN_LOOKS_AT_PROOF = Duration.ofSeconds(2);

  private final TableRef ref;
  private final Clock clock;
  private final ReplicaHealth health;
  private final AtomicReference<Work> work = new AtomicReference<>(Work.IDLE);
  private final Set<Warnings.Code> reportedWarnings = ConcurrentHashMap.newKeySet();
  private final PruneSchedule pruning = new PruneSchedule();
  private volatile boolean removed;
  private volatile boolean view;
  private volatile Optional<Moment> letGoAt = Optional.empty();

  private Optional<TableTask> task = Optional.empty();
  private Held held = Held.NOTHING;
  private Optional<Watch> watch = Optional.empty();
  private String copiedFile = "";
  private Optional<Recorded> recorded = Optional.empty();
  private Optional<HeldCopy> heldCopy = Optional.empty();
  private Moment proofReadAt;
  private List<BoundedGroups.Group<FindingCode, Finding>> findings = List.of();

  Replica(TableRef ref, Clock clock) {
    this.ref = ref;
    this.clock = clock;
    this.health = new ReplicaHealth(clock);
    this.proofReadAt = clock.now();
  }

  TableRef ref() {
    return ref;
  }

  ReplicaHealth health() {
    return health;
  }

  Work work() {
    return requireNonNull(work.get());
  }

  boolean isIdle() {
    return work() == Work.IDLE;
  }

  /** Returns false, and changes nothing, unless the table is idle. */
  boolean tryBegin(Work next) {
    return work.compareAndSet(Work.IDLE, next);
  }

  /** Only for the owner of the work that {@link #tryBegin} began. */
  void goOnTo(Work next) {
    work.set(next);
  }

  PruneSchedule pruning() {
    return pruning;
  }

  /** The source no longer lists the name, so any work on it is to end. */
  void remove() {
    removed = true;
  }

  /** Whether work on it that is under way has to stop. */
  boolean mustStop() {
    return removed
        || letGoAt.filter(time -> time.plus(TIME_TO_FINISH).isBefore(clock.now())).isPresent();
  }

  /** Leaves the table to a run that has claimed it. Returns whether that is news. */
  synchronized boolean letGo() {
    if (isLetGo()) {
      return false;
    }
    letGoAt = Optional.of(clock.now());
    return true;
  }

  boolean isLetGo() {
    return letGoAt.isPresent();
  }

  /** The other run may have published versions, so the table has to be admitted again. */
  synchronized void takeBack() {
    if (health.phase() != Phase.STOPPED) {
      forgetTask();
      view = false;
    }
    watch = Optional.empty();
    heldCopy = Optional.empty();
    letGoAt = Optional.empty();
  }

  /** A warning that holds for a table would otherwise be repeated with each of its commits. */
  boolean isFirstWarning(Warnings.Code code) {
    return reportedWarnings.add(code);
  }

  /** Absent until the table is admitted, and again once that has to be repeated. */
  synchronized Optional<TableTask> task() {
    return task;
  }

  /** A view has no task. {@link ReplicaViews} follows it. */
  boolean isView() {
    return view;
  }

  void setView(boolean value) {
    view = value;
  }

  synchronized Held held() {
    return held;
  }

  /** What the last move that passed has left. It outlasts failures, so that scrubs go on. */
  synchronized Optional<HeldCopy> heldCopy() {
    return heldCopy;
  }

  /** Absent until a catch-up of this run has succeeded. */
  synchronized Optional<Watch> watch() {
    return watch;
  }

  /** A catch-up that failed may have published any version that it had recorded. */
  synchronized void mayHavePublished(List<KnownVersion> versions) {
    if (watch.isPresent() && !versions.isEmpty()) {
      watch = Optional.of(watchOf(watch.get().task(), versions, watch.get().targetPointers()));
    }
  }

  private static Watch watchOf(TableTask task, List<KnownVersion> versions, Set<String> pointers) {
    KnownVersion newest = versions.get(versions.size() - 1);
    return new Watch(task, newest.file(), newest.lastUpdatedMillis(), pointers);
  }

  synchronized void noteRecord(TableRecord record) {
    recorded = record.saved().map(saved -> new Recorded(record.key(), saved));
  }

  /** Absent until a move of this run has ended. */
  synchronized Optional<Recorded> recorded() {
    return recorded;
  }

  /** What the last check of this run found damaged. The findings name the files to be mended. */
  synchronized List<BoundedGroups.Group<FindingCode, Finding>> findings() {
    return findings;
  }

  synchronized void noteFindings(List<BoundedGroups.Group<FindingCode, Finding>> found) {
    findings = found;
  }

  /** True at most once in a few seconds, however short the rounds are. */
  synchronized boolean takeTurnToReadProof() {
    Moment now = clock.now();
    if (proofReadAt.plus(BETWEEN_LOOKS_AT_PROOF).isAfter(now)) {
      return false;
    }
    proofReadAt = now;
    return true;
  }

  /** Whether the target has some version, so that only a catch-up is needed. */
  synchronized boolean hasCopy() {
    return !copiedFile.isEmpty();
  }

  /**
   * A file with the name of the version that readers find, as far as this run or the state knows.
   */
  synchronized String copiedFile() {
    return copiedFile;
  }

  boolean isDue() {
    return !isLetGo() && !health.isPaused();
  }

  synchronized void admit(TableTask admitted, TableRecord record) {
    task = Optional.of(admitted);
    List<KnownVersion> versions = record.versions();
    // The state keeps the registered version first, and any that were only published after it.
    int current = admitted.table().targetName().isPresent() ? 0 : versions.size() - 1;
    copiedFile = versions.isEmpty() ? "" : versions.get(current).file();
  }

  /** Its name may now be another table's, or a step may have been left half done in a catalog. */
  synchronized void forgetTask() {
    task = Optional.empty();
    held = Held.NOTHING;
    health.doubt("Its name at the source has to be looked up again.");
  }

  /** Notes a look at the source, unless the replica has taken another version since it began. */
  synchronized void observe(String basis, Lag measured) {
    if (copiedFile.equals(basis)) {
      health.observe(measured);
    }
  }

  /** Stops calling the replica current, unless it has taken another version than {@code basis}. */
  synchronized void doubt(Held basis, String why) {
    if (held.equals(basis)) {
      health.doubt(why);
    }
  }

  /** Takes the version of a table, after {@link #noteRecord}. */
  synchronized void take(TableTask moved, List<KnownVersion> versions, Held version, Lag measured) {
    watch = Optional.of(watchOf(moved, versions, version.targetPointers()));
    hold(Optional.of(moved.table()), version, measured);
  }

  /** Takes the version of a view, after {@link #noteRecord}. */
  synchronized void takeView(Held version) {
    hold(Optional.empty(), version, Lag.NONE);
  }

  private void hold(Optional<ResolvedTable> table, Held version, Lag measured) {
    heldCopy =
        recorded
            .filter(record -> !record.saved().state().versions().isEmpty())
            .map(
                record ->
                    new HeldCopy(
                        table, record.saved(), version.source(), version.targetPointers()));
    held = version;
    copiedFile = version.source();
    health.noteLag(measured);
  }

  /** The replica is current only if a check has confirmed that {@code since} then. */
  ReplicaStatus status(Moment since) {
    return health.status(ref.name(), since);
  }
}
