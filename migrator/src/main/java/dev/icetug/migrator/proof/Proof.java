package dev.icetug.migrator.proof;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.AuditLog;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.Evidence;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.RevocationSignal;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.state.TableState;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The only reader and writer of what is known about one copy. It answers as of the moment that it
 * was opened, so open it before the check whose result it is to take. It is for one thread.
 */
public final class Proof {
  private final StateFolder state;
  private final WorkFolder folder;
  private final List<KnownVersion> versions;
  private final Supplier<List<AuditEvent>> events;
  private Standing standing;

  /** {@code stored} is false for a seal that stands in for an absent or damaged one. */
  private record Standing(Seal seal, Passes passes, boolean stored) {
    Optional<Damage> damage() {
      return seal.damage().filter(found -> !passes.mended());
    }

    List<Pass> everyPass() {
      return Stream.concat(seal.earlier().stream(), passes.all().stream()).distinct().toList();
    }
  }

  private Proof(
      StateFolder state,
      String name,
      List<KnownVersion> versions,
      Supplier<List<AuditEvent>> events) {
    this.folder = state.folder().child("proof").child(name);
    this.state = state;
    this.versions = versions;
    this.events = events;
    this.standing = read();
  }

  /** The proof of a table that is being moved. */
  public static Proof of(TableRecord record) {
    boolean view = record.remembered().filter(state -> state.source().view()).isPresent();
    AuditLog audit = record.folder().audit();
    return new Proof(
        record.folder(),
        record.workFolder(),
        record.versions(),
        () -> view ? List.of() : audit.of(record.key().fileName(), new Warnings()));
  }

  /** The proof of a table whose record was read from a folder. */
  public static Proof of(StateFolder folder, TableState table) {
    return new Proof(
        folder,
        table.workFolder(),
        table.versions(),
        () ->
            table.source().view()
                ? List.of()
                : folder.audit().of(table.workFolder(), new Warnings()));
  }

  /** Nothing for a copy of which there is no state. */
  public static Optional<Proof> of(CopyHistory history) {
    return history.records().stream().findFirst().map(saved -> of(history, saved));
  }

  private static Proof of(CopyHistory history, CopyHistory.Saved saved) {
    TableState table = saved.state();
    return new Proof(
        saved.folder(),
        table.workFolder(),
        table.versions(),
        () -> table.source().view() ? List.of() : history.events(new Warnings()));
  }

  /** What a check has found, unless a later one has shown that it is mended. */
  public Optional<Damage> damage() {
    return standing.damage();
  }

  /** What a move noted of a version, unless it has been revoked or lost since. */
  public Optional<Evidence> evidenceFor(KnownVersion version) {
    if (damage().isPresent()) {
      return Optional.empty();
    }
    return version
        .evidence()
        .filter(
            evidence ->
                standing.passes().all().stream()
                    .anyMatch(pass -> pass.covers(Pass.ofMove(version, evidence))));
  }

  /**
   * The deepest level at which one version of the source has passed whole. Once other bytes or rows
   * were found at the target, only later passes count. The copy may still have {@link #damage}.
   *
   * @param written the time that the source's metadata file records
   * @param currentSnapshotOnly whether a pass that left out the table's history counts
   */
  public Optional<Level> provenLevel(String sourceFile, long written, boolean currentSnapshotOnly) {
    return standing.everyPass().stream()
        .filter(
            pass -> pass.mayBeOf(sourceFile, written) && (currentSnapshotOnly || pass.history()))
        .map(Pass::level)
        .max(Comparator.naturalOrder());
  }

  /** Refuses a copy that has damage. For the last moment before a step that is hard to undo. */
  public void requireUndamaged() {
    standing = read();
    damage()
        .ifPresent(
            found -> {
              throw refusal(found);
            });
  }

  private IcetugException refusal(Damage found) {
    return new IcetugException(
        ErrorCode.DAMAGED_TARGET,
        folder.location(),
        found.describe(),
        "Keep the source, and run migrate again, which mends the copy. After the cutover, restore"
            + " the files and run verify, or check --level bytes if the source is gone.");
  }

  /**
   * Saves the seal that a check's result will cite, if the copy has none yet. It comes before the
   * check, so that a revocation during the check is noticed.
   */
  public void begin() {
    if (standing.stored()) {
      return;
    }
    boolean damaged = folder.storage().file(folder.resolve(Seal.FILE)).isPresent();
    Standing now = read();
    if (!now.stored()) {
      try {
        write(Seal.FILE, standing.seal().toJson(), damaged ? WriteMode.REPLACE : WriteMode.CREATE);
        if (!standing.passes().all().isEmpty()) {
          write(Passes.FILE, standing.passes().toJson(), WriteMode.REPLACE);
        }
        standing = new Standing(standing.seal(), standing.passes(), true);
        return;
      } catch (IcetugException e) {
        if (e.code() != ErrorCode.CONFLICT) {
          throw e;
        }
        now = read();
      }
    }
    // Another run has sealed the proof first. Damage that it found is news to this one.
    if (now.damage().isEmpty()) {
      standing = now;
    }
  }

  /**
   * Like {@link #begin}, for a move. A proof that has outlived its table's record is given up,
   * since no check could find it meanwhile to revoke it.
   */
  public void beginMove() {
    if (standing.stored() && versions.isEmpty() && !standing.everyPass().isEmpty()) {
      Seal seal = Seal.fresh(damage(), List.of());
      write(Seal.FILE, seal.toJson(), WriteMode.REPLACE);
      standing = new Standing(seal, Passes.noneUnder(seal), true);
    }
    begin();
  }

  /**
   * Records that a move has verified a version.
   *
   * @throws IcetugException if the copy has damage that this check does not show to be mended
   */
  public void passed(KnownVersion version, Verification check) {
    if (!add(
        version.evidence().map(evidence -> Pass.ofMove(version, evidence)), levelOfWhole(check))) {
      throw refusal(damage().orElseGet(() -> Damage.ofLostProof(folder.resolve(Seal.FILE))));
    }
  }

  /**
   * Records that another command has verified the copy against a live source.
   *
   * @param written the time that the source's metadata file records
   */
  public void passed(Verification check, long written) {
    VerifyOptions options = check.options();
    if (levelOfWhole(check).isEmpty()) {
      return;
    }
    Pass pass =
        new Pass(
            Locations.name(check.source().metadataFile()),
            written,
            options.level(),
            !options.equivalence().currentSnapshotOnly(),
            Optional.empty());
    // A check that relied on an earlier pass for expired snapshots proves nothing new about them.
    boolean relied = check.codes().contains(FindingCode.HISTORY_EXPIRED);
    add(relied ? Optional.empty() : Optional.of(pass), levelOfWhole(check));
  }

  /**
   * Records that the files which a move copied for this version all have their proven checksums.
   */
  void mendedByChecksums(KnownVersion moved) {
    String name = Locations.name(moved.file());
    add(
        moved
            .evidence()
            .map(
                evidence ->
                    new Pass(
                        name,
                        moved.lastUpdatedMillis(),
                        Level.BYTES,
                        evidence.coversHistory(),
                        Optional.empty())),
        Optional.of(Level.BYTES));
  }

  /**
   * Returns false, and adds nothing, if the proof was revoked meanwhile or still has damage.
   *
   * @param whole the level at which the whole table has passed, if it has
   */
  private boolean add(Optional<Pass> pass, Optional<Level> whole) {
    String begunUnder = standing.seal().id();
    standing = read();
    if (!standing.seal().id().equals(begunUnder)) {
      return false;
    }
    Passes passes = standing.passes();
    Damage found = damage().orElse(null);
    if (found != null) {
      if (whole.isEmpty() || !whole.get().includes(found.mendedAt())) {
        return false;
      }
      passes = passes.afterMending();
    }
    passes = pass.map(passes::with).orElse(passes);
    if (!passes.equals(standing.passes())) {
      write(Passes.FILE, passes.toJson(), WriteMode.REPLACE);
      standing = new Standing(standing.seal(), passes, true);
    }
    return true;
  }

  private static Optional<Level> levelOfWhole(Verification check) {
    boolean whole = check.scope() == Verification.Scope.WHOLE && check.options().sample() >= 1;
    return whole ? Optional.of(check.options().level()) : Optional.empty();
  }

  /** Whether findings show damage, which {@link #revoke} would record. */
  public static boolean isDamage(List<BoundedGroups.Group<FindingCode, Finding>> findings) {
    return Damage.in(findings).isPresent();
  }

  /**
   * Revokes the proof if the findings show damage.
   *
   * @throws IcetugException if that cannot be saved
   */
  public void revoke(List<BoundedGroups.Group<FindingCode, Finding>> findings) {
    Damage found = Damage.in(findings).orElse(null);
    if (found == null) {
      return;
    }
    try {
      Standing now = read();
      Seal seal =
          now.seal()
              .revokedBy(
                  now.damage().map(found::after).orElse(found), Passes.newest(now.everyPass()));
      write(Seal.FILE, seal.toJson(), WriteMode.REPLACE);
      // With this second file, a lost seal cannot be taken for the state of an earlier release.
      write(Passes.FILE, Passes.noneUnder(seal).toJson(), WriteMode.REPLACE);
      standing = new Standing(seal, Passes.noneUnder(seal), true);
      new RevocationSignal(state).raise();
    } catch (IcetugException e) {
      removeSeal(e);
      throw new IcetugException(
              ErrorCode.DAMAGED_TARGET,
              folder.location(),
              "The copy is damaged, and its proof could not be revoked, so other commands may still trust it. %s. %s"
                  .formatted(found.message(), e.problem()),
              "Keep the source, and run this command again with write access to the state.")
          .causedBy(e);
    }
  }

  /** A full disk still allows a deletion, and a lost seal voids the proof too. */
  private void removeSeal(IcetugException failedWrite) {
    try {
      if (read().damage().isEmpty()) {
        folder.storage().delete(folder.resolve(Seal.FILE));
      }
    } catch (IcetugException e) {
      failedWrite.addSuppressed(e);
    }
  }

  /** The spare of the newest metadata file that a move has published. */
  public SpareMetadata spare() {
    return new SpareMetadata(folder);
  }

  /** Revokes the proof in every state folder that has a record of the copy. */
  public static void revoke(
      CopyHistory history, List<BoundedGroups.Group<FindingCode, Finding>> findings) {
    for (CopyHistory.Saved saved : history.records()) {
      of(history, saved).revoke(findings);
    }
  }

  /** Opens the proof of the table's single files, after {@link #begin}. The caller closes it. */
  public FileLedger files(Storage target, FileLedger.Use use, Warnings warnings) {
    return new FileLedger(segments(), target, use, damage(), warnings);
  }

  /**
   * Saves what a ledger has learnt, unless its proof was revoked meanwhile. A failure costs only
   * time, and so is a warning.
   *
   * @param check the comparison that used the ledger, if one has ended
   */
  public void save(FileLedger files, Optional<Verification> check, Warnings warnings) {
    Optional<Verification> pass =
        check.filter(found -> found.outcome() == Verification.Outcome.PASS);
    Level level = pass.flatMap(Proof::levelOfWhole).orElse(Level.STRUCTURE);
    try {
      if (!level.includes(Level.BYTES) && !files.hasNews()) {
        return;
      }
      if (readFile(Seal.FILE, Seal::fromJson)
          .filter(seal -> seal.filesId().equals(files.filesId()))
          .isEmpty()) {
        return;
      }
      if (level.includes(Level.BYTES)) {
        files.saveWhole(level.includes(Level.ROWS));
      } else {
        files.append(pass.isPresent());
      }
    } catch (IcetugException e) {
      warnNotSaved(e, warnings);
    }
  }

  /** Says that later runs will have to read again what this one has proven. */
  public void warnNotSaved(IcetugException cause, Warnings warnings) {
    segments().warnNotSaved(cause, warnings);
  }

  /**
   * Takes the proof of a copy that no comparison follows in this step. It comes after {@link
   * #begin}.
   */
  public CopiedProof copiedFiles(Storage target, Warnings warnings) {
    return new CopiedProof(segments(), target, warnings);
  }

  /** Where the proof lies. */
  public WorkFolder folder() {
    return folder;
  }

  /** Whether nothing has revoked the proof since it was opened. */
  public boolean hasSameSeal() {
    return readFile(Seal.FILE, Seal::fromJson)
        .filter(seal -> seal.id().equals(standing.seal().id()))
        .isPresent();
  }

  Segments segments() {
    return new Segments(folder, standing.seal().filesId());
  }

  /** Says that a check which passed was too shallow to show that known damage is gone. */
  public void warnOfDamage(Warnings warnings) {
    damage()
        .ifPresent(
            found ->
                warnings.add(Warnings.Code.PROOF_REVOKED, folder.location(), found.describe()));
  }

  private Standing read() {
    Optional<Seal> stored = readFile(Seal.FILE, Seal::fromJson);
    if (stored.isPresent()) {
      Seal seal = stored.get();
      Optional<Passes> passes =
          readFile(Passes.FILE, Passes::fromJson).filter(all -> all.sealId().equals(seal.id()));
      return new Standing(seal, passes.orElse(Passes.noneUnder(seal)), true);
    }
    if (hadSeal()) {
      Seal lost = Seal.fresh(Optional.of(Damage.ofLostProof(folder.resolve(Seal.FILE))), List.of());
      return new Standing(lost, Passes.noneUnder(lost), false);
    }
    Seal seal = ReleasedProof.sealOf(versions, events.get());
    List<Pass> passes = seal.damage().isPresent() ? List.of() : seal.earlier();
    return new Standing(seal, new Passes(seal.id(), false, passes), false);
  }

  private boolean hadSeal() {
    return versions.stream()
            .anyMatch(version -> version.evidence().filter(Evidence::sealed).isPresent())
        || folder.storage().list(folder.location()).stream()
            .map(FileInfo::name)
            .anyMatch(
                name ->
                    name.equals(Seal.FILE)
                        || name.equals(Passes.FILE)
                        || name.endsWith(Segments.SUFFIX));
  }

  /** A damaged file counts as lost. One from a later release is refused. */
  private <T> Optional<T> readFile(String name, BiFunction<String, JsonObject, T> parser) {
    String file = folder.resolve(name);
    try {
      return Optional.of(parser.apply(file, Json.parse(folder.storage().read(file))));
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private void write(String name, JsonObject json, WriteMode mode) {
    folder.storage().write(folder.resolve(name), Json.bytes(json), mode);
  }
}
