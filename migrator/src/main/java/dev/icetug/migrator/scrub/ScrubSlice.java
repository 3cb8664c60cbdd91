package dev.icetug.migrator.scrub;

import com.google.common.collect.Comparators;
import dev.icetug.core.Clock;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.core.storage.Listings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.proof.ScrubLedger;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.table.FileProofs;
import dev.icetug.verifier.table.FileWalk;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;

/**
 * One slice of a table's scrub. It lists every file that the held version reaches. Then it reads
 * those that have changed and those that are due, the oldest proof first, until its time is over.
 */
final class ScrubSlice implements AutoCloseable {
  private static final int OUTAGES_IN_A_ROW = 20;

  /** Damage seldom comes alone, and one mending can take all that was found. */
  private static final Duration READING_AFTER_DAMAGE = Duration.ofSeconds(2);

  private static final long CHANGED = Long.MIN_VALUE;

  private final HeldCopy held;
  private final ScrubSchedule schedule;
  private final ScrubLedger ledger;
  private final FileScrub scrub;
  private final RunContext context;
  private final Clock clock;
  private final Storage target;
  private final Findings findings;
  private final Instant began;
  private final Instant unprovenSince;
  private final SpillSorter due = new SpillSorter();
  private final RewrittenFiles rewritten = new RewrittenFiles();
  private final ProofAges ages = new ProofAges();
  private final LongAdder bytes = new LongAdder();

  /** Counted apart, so that a source that is down does not stop the reading of proven files. */
  private final AtomicInteger outagesWithSource = new AtomicInteger();

  private final AtomicInteger outagesOfTarget = new AtomicInteger();
  private final AtomicReference<IcetugException> failure = new AtomicReference<>();
  private volatile Moment deadline = Moment.MAX;
  private volatile boolean hasShortRewrittenFile;
  private volatile boolean hasRenewed;
  private volatile boolean unfinished;
  private boolean isWholeListed;
  private Optional<ScrubProgress> progress = Optional.empty();

  ScrubSlice(
      HeldCopy held,
      ScrubSchedule schedule,
      ScrubLedger ledger,
      FileScrub scrub,
      Optional<Instant> unprovenSince) {
    this.held = held;
    this.schedule = schedule;
    this.ledger = ledger;
    this.scrub = scrub;
    this.context = scrub.context();
    this.clock = context.clock();
    this.target = scrub.stores().target();
    this.findings = scrub.findings();
    this.began = clock.wallTime();
    this.unprovenSince = unprovenSince.orElse(began);
  }

  /**
   * What was read is saved also when the slice is cancelled, or the proof is about to be revoked.
   */
  ScrubOutcome run(Suspects suspects, Proof proof, Runnable requireHeld) {
    Duration listing = list();
    Findings damage = suspects.confirm(held, findings);
    if (damage.groups().isEmpty()) {
      try {
        ScrubProgress read = read(listing);
        progress = isWholeListed ? Optional.of(read) : Optional.empty();
      } catch (IcetugException cancelled) {
        requireHeld.run();
        ledger.append();
        throw cancelled;
      }
      damage = suspects.confirm(held, findings);
    }
    // After a revocation by somebody else, a move may have mended what this slice has found.
    if (!proof.hasSameSeal()) {
      return ScrubOutcome.NOTHING;
    }
    try {
      requireHeld.run();
      save(damage, proof.folder());
    } catch (IcetugException e) {
      failure.compareAndSet(null, e);
    }
    return new ScrubOutcome(damage.groups(), Optional.ofNullable(failure.get()));
  }

  /** Absent if the listing has shown damage, or a pruning has kept it from finding every file. */
  Optional<ScrubProgress> progress() {
    return progress;
  }

  private void save(Findings damage, WorkFolder folder) {
    if (!damage.groups().isEmpty() || progress.isEmpty()) {

      ledger.append();
      return;
    }
    ledger.compact(held.record().state().lastRun().updated(), began.minus(schedule.period()));
    progress.get().write(folder);
  }

  /** Finds and lists the files. Returns how long that took. */
  private Duration list() {
    Moment start = clock.now();
    ledger.load();
    try (SpillSorter files = new SpillSorter()) {
      ReachedFile.addAll(new FileWalk(target, context.parallel()), held.file(), files, findings);
      isWholeListed = findings.groups().isEmpty();
      Listings listings = new Listings(target);
      context
          .parallel()
          .forEach(files.groups(), group -> listOne(ReachedFile.unpack(group.get(0)), listings));
    }
    return clock.now().since(start);
  }

  private void listOne(ReachedFile file, Listings listings) {
    String location = file.location();
    Optional<FileProofs.Dated<ProvenFile>> proof = proofOf(file);

    // MetadataLook checks the current metadata file.
    if (location.equals(held.file()) || held.originalsOf(location).isEmpty()) {
      return;
    }
    if (!attempt(outagesOfTarget, () -> lookUp(file, proof, listings))) {
      ages.add(proof.map(FileProofs.Dated::time));
    }
  }

  /** Returns whether the file exists. */
  private boolean lookUp(
      ReachedFile file, Optional<FileProofs.Dated<ProvenFile>> proof, Listings listings) {
    String location = file.location();
    FileInfo info = listings.stat(location).filter(found -> !found.folder()).orElse(null);
    if (info == null) {
      findings.target(FindingCode.FILE_MISSING, location, location + " does not exist");
      return false;
    }
    bytes.add(info.length());
    if (proof.isPresent()) {
      queueIfDue(file, info, proof.get());
    } else if (file.rewritten()) {
      rewritten.add(location);
      if (info.length() < file.recordedSize()) {
        hasShortRewrittenFile = true;
      }
    } else if (info.length() < file.recordedSize()) {
      queue(CHANGED, file);
    } else if (schedule.isDue(location, unprovenSince, began)) {
      queue(unprovenSince.toEpochMilli(), file);
    } else {
      ages.add(Optional.empty());
    }
    return true;
  }

  /** Only a checksum proves a rewritten file, since it cannot be compared with its original. */
  private Optional<FileProofs.Dated<ProvenFile>> proofOf(ReachedFile file) {
    return ledger
        .of(file.location())
        .filter(found -> !file.rewritten() || found.proof().checksum().isPresent());
  }

  private void queueIfDue(ReachedFile file, FileInfo info, FileProofs.Dated<ProvenFile> found) {
    ProvenFile proof = found.proof();
    if (info.length() != proof.length()) {
      findings.target(
          FindingCode.WRONG_SIZE,
          file.location(),
          "it has %d bytes, and had %d when it was proven"
              .formatted(info.length(), proof.length()));
    } else if (hasOtherVersion(proof, info)) {
      queue(CHANGED, file);
    } else if (schedule.isDue(file.location(), found.time(), began)) {
      queue(found.time().toEpochMilli(), file);
    } else {
      ages.add(Optional.of(found.time()));
    }
  }

  private boolean hasOtherVersion(ProvenFile proof, FileInfo info) {
    Optional<FileVersion> version =
        proof.copyVersion().isEmpty() ? Optional.empty() : target.version(proof.target(), info);
    return version.isPresent() && !version.equals(proof.copyVersion());
  }

  private void queue(long rank, ReachedFile file) {
    due.add(new Packer().number(rank).rest(file.pack()).pack());
  }

  /** Reads what is due, and says how the table then stands. */
  private ScrubProgress read(Duration listing) {
    Duration time = schedule.sliceAfter(listing);
    boolean provesRewritten =
        rewritten.count() > 0
            && (hasShortRewrittenFile
                || schedule.isDue(held.record().state().workFolder(), unprovenSince, began))
            && attempt(outagesWithSource, () -> rewritten.prove(held, scrub, ledger));
    deadline = clock.now().plus(time);
    context.parallel().forEach(due, this::readOne);
    if (provesRewritten) {
      ages.add(Optional.of(began));
    }
    long unproven = ages.unproven() + (provesRewritten ? 0 : rewritten.count());
    return new ScrubProgress(
        began,
        listing,
        unfinished,
        bytes.sum(),
        ages.oldest(),
        unproven,
        unproven > 0 ? Optional.of(unprovenSince) : Optional.empty());
  }

  private void readOne(byte[] queued) {
    Unpacker in = new Unpacker(queued);
    in.number();
    ReachedFile file = ReachedFile.unpack(in.rest());
    Optional<FileProofs.Dated<ProvenFile>> proof = proofOf(file);
    Optional<Instant> proven = proof.map(FileProofs.Dated::time);
    AtomicInteger outagesInARow =
        proof.flatMap(found -> found.proof().checksum()).isPresent()
            ? outagesOfTarget
            : outagesWithSource;
    // Files that cannot be read stay the oldest, and must not use up every slice.
    if (hasRenewed && clock.now().isAfter(deadline)) {
      unfinished = true;
    } else if (attempt(
        outagesInARow, () -> renew(file.location(), proof.map(FileProofs.Dated::proof)))) {
      proven = Optional.of(clock.wallTime());
    }
    ages.add(proven);
  }

  private boolean renew(String location, Optional<ProvenFile> proof) {
    Optional<ProvenFile> renewed = scrub.run(location, proof);
    if (renewed.isPresent()) {
      ledger.renew(renewed.get(), clock.wallTime());
      hasRenewed = true;
    } else if (Proof.isDamage(findings.groups())) {
      deadline = Comparators.min(deadline, clock.now().plus(READING_AFTER_DAMAGE));
    }
    return renewed.isPresent();
  }

  /** One file that cannot be read holds up no other. After many in a row, the store is down. */
  private boolean attempt(AtomicInteger outagesInARow, BooleanSupplier step) {
    if (outagesInARow.get() >= OUTAGES_IN_A_ROW) {
      return false;
    }
    try {
      boolean done = step.getAsBoolean();
      outagesInARow.set(0);
      return done;
    } catch (IcetugException e) {
      context.cancellation().check();
      failure.compareAndSet(null, e);
      outagesInARow.addAndGet(e.code().isOutage() ? 1 : 0);
      return false;
    }
  }

  @Override
  public void close() {
    due.close();
    rewritten.close();
  }
}
