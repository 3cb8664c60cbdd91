package dev.icetug.migrator.service;

import dev.icetug.core.RunContext;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.LibraryMetadata;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.cutover.Registration;
import dev.icetug.migrator.proof.FileLedger;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.proof.Revocation;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.table.CopyVerifier;
import dev.icetug.verifier.Verifier;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.table.PlainCopy;
import dev.icetug.verifier.table.RememberedReads;
import java.util.Optional;

/** Registers a table in the target catalog, if it passes verification. */
public final class RegisterOperation {
  private final OperationContext operation;
  private final StoragePair sides;
  private final RunContext context;

  public RegisterOperation(OperationContext operation) {
    this.operation = operation;
    this.sides = operation.sides();
    this.context = operation.context();
  }

  /** What a registration did. The entry is changed only if the verification passed. */
  public record Registered(String metadataFile, Verification verification, boolean changed) {}

  public Registered run(RegisterRequest request) {
    return context.onTable(TableNames.printed(request.name()), () -> register(request));
  }

  private Registered register(RegisterRequest request) {
    operation.checkPrefixes(request.equivalence().mappings());
    Storage storage = sides.target();
    try (Catalogs connected = operation.connect(request.catalogs())) {
      String file = TableLocator.locate(storage, request.table(), context.warnings()).file();
      PlainCopy.refuseForWriting(storage, context.parallel(), file);
      Verification check = verifyBeforeRegistering(file, request, connected);
      if (check.outcome() != Verification.Outcome.PASS) {
        return new Registered(file, check, false);
      }
      Registration registration =
          new Registration(
              connected.target().orElseThrow(), storage, context, request.replaceEntry());
      return new Registered(
          file,
          check,
          registration.registerCopy(
              request.name(),
              file,
              request.expected(),
              request.source().map(given -> sides.source()),
              check));
    }
  }

  private Verification verifyBeforeRegistering(
      String file, RegisterRequest request, Catalogs catalogs) {
    Storage storage = sides.target();
    StoragePair compared = request.source().isPresent() ? sides : new StoragePair(storage, storage);
    String source = request.source().orElse(file);
    StateSearch states = new StateSearch(sides, request.equivalence().mappings(), Optional.empty());
    if (storage.file(file).isPresent()) {
      if (ViewFile.isView(storage, file)) {
        String original = TableLocator.locate(compared.source(), source).file();
        return new CopyVerifier(states, catalogs, request.options())
            .compareView(compared, Optional.empty(), original, file, context.warnings());
      }
      LibraryMetadata.requireLoadable(file, storage.open(file));
    }

    Optional<TableIdentity> copy = Revocation.identityOf(storage, file);
    Optional<Proof> proof = copy.map(states::historyOf).flatMap(Proof::of);
    if (request.source().isPresent() && proof.isPresent()) {
      String original = TableLocator.locate(sides.source(), source, context.warnings()).file();
      Verification check =
          new CopyVerifier(states, catalogs, request.options())
              .using(FileLedger.Use.RELY)
              .compare(sides, original, file, RememberedReads.never(), context);
      if (check.outcome() == Verification.Outcome.PASS) {
        proof.get().requireUndamaged();
      }
      return check;
    }
    Verification check =
        Verifier.verify(compared, context, source, file, StagedMetadata.NONE, request.options());
    Revocation.onDamage(states, storage, file, check.findings());
    if (check.outcome() == Verification.Outcome.PASS) {
      proof.ifPresent(Proof::requireUndamaged);
    }
    return check;
  }
}
