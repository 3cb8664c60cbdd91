package dev.icetug.migrator.service;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.proof.Damage;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.replica.Damages;
import dev.icetug.migrator.select.QueryScope;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.RecordFinder;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.RunLease;
import dev.icetug.migrator.state.RunRecord;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.TableClaims;
import dev.icetug.migrator.state.TableState;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reads how the latest run in a state folder stands. */
public final class StatusOperation {
  private final OperationContext operation;
  private final StoragePair sides;
  private final RunContext context;

  public StatusOperation(OperationContext operation) {
    this.operation = operation;
    this.sides = operation.sides();
    this.context = operation.context();
  }

  public RunStatus run(StatusRequest request) {
    List<String> folders = request.folders().stream().distinct().toList();
    RunStatus status =
        folders.size() == 1
            ? readSole(folders.get(0), request)
            : RunStatus.sum(
                folders.stream()
                    .map(folder -> read(folder, request).orElseThrow(() -> noRun(folder)))
                    .toList());
    // A run that is still going may not have come to the chosen tables yet.
    if (!status.showsAny() && !status.leftOut().isEmpty() && !status.run().isGoing()) {
      throw new IcetugException(
          ErrorCode.NO_TABLE,
          folders.get(0),
          "The state in %s knows %s, and none of the chosen ones."
              .formatted(
                  String.join(" and ", folders),
                  Quantities.count(status.leftOut().size(), "table")),
          "Check their names, or run migrate for them.");
    }
    return status;
  }

  private RunStatus readSole(String folder, StatusRequest request) {
    Optional<RunStatus> inFolder = read(folder, request);
    return inFolder
        .filter(RunStatus::showsAny)
        .or(() -> folderOfSoleCopy(request).flatMap(ofCopy -> read(ofCopy, request)))
        .or(() -> inFolder)
        .orElseThrow(() -> noRun(folder));
  }

  private static IcetugException noRun(String folder) {
    return new IcetugException(
        ErrorCode.BAD_INPUT_FILE,
        folder,
        "%s holds no run of migrate or replicate.".formatted(folder),
        "Give its --state-dir, which by default is _icetug/ under the target.");
  }

  /** The chosen tables of a state folder, unless it holds no run and leads to none. */
  private Optional<RunStatus> read(String folder, StatusRequest request) {
    WorkFolder given = WorkFolder.find(sides, folder);
    List<StateFolder> candidates =
        List.of(
            new StateFolder(given, sides),
            new StateFolder(given.child(StateFolder.DEFAULT_NAME), sides));
    for (StateFolder state : candidates) {
      Optional<RunRecord> run = RunLease.latest(state);
      if (run.isPresent()) {
        return Optional.of(read(state, run.get(), request));
      }
    }
    // An upgrade or a registration takes no lease, and a copy's own folder may have only a link.
    for (StateFolder state : candidates) {
      List<AuditEvent> events = state.events(context);
      if (!events.isEmpty()) {
        RunRecord run =
            RunRecord.finishedBetween(events.get(0).time(), events.get(events.size() - 1).time());
        return Optional.of(read(state, run, request));
      }
    }
    return Optional.empty();
  }

  private RunStatus read(StateFolder state, RunRecord run, StatusRequest request) {
    RecordFinder finder = new RecordFinder(sides, MappingSpec.NONE, List.of());
    Map<String, Damage> damage = new ConcurrentHashMap<>();
    List<TableState> tables =
        context
            .parallel()
            .map(
                state.latestRecords(context.parallel()),
                saved -> withDamage(finder.merged(saved), damage));
    Optional<SavedReplicas.Reading> reading = new SavedReplicas(state, run, context).read(tables);
    Optional<List<ReplicaStatus>> replicas =
        reading.map(
            all -> all.tables().stream().map(replica -> withDamage(replica, damage)).toList());
    tables.forEach(table -> table.reportDamage(context.warnings()));
    boolean hasNames =
        request.catalogs().source().isPresent()
            || tables.stream().anyMatch(table -> !table.source().entry().isEmpty());
    Set<String> claimed = new HashSet<>();
    new TableClaims(state).going().forEach(claim -> claimed.addAll(claim.names()));
    return RunStatus.of(
            state, run, tables, replicas, reading.flatMap(SavedReplicas.Reading::stale), claimed)
        .within(
            new QueryScope(request.tables(), sides.source(), hasNames),
            table -> isOfMove(table, request.mappings()));
  }

  /** A table whose proof is revoked has failed, however its last run ended. */
  private static TableState withDamage(CopyHistory.Saved saved, Map<String, Damage> byName) {
    TableState table = saved.state();
    Optional<Damage> damage =
        table.versions().isEmpty() ? Optional.empty() : Proof.of(saved.folder(), table).damage();
    damage.ifPresent(found -> byName.put(table.source().name(), found));
    boolean saysSuccess =
        table.lastRun().message().isEmpty()
            && !table.lastRun().status().equals(TableState.LastRun.RUNNING);
    return damage
        .filter(found -> saysSuccess)
        .map(found -> table.failedWith(found.code(), found.describe()))
        .orElse(table);
  }

  private static ReplicaStatus withDamage(ReplicaStatus replica, Map<String, Damage> byName) {
    Damage found = byName.get(replica.name());
    return found == null || replica.damage().isPresent()
        ? replica
        : replica.asDamaged(Damages.shown(found));
  }

  /**
   * One state folder may serve several moves. A table that has failed or has no copy may be of any
   * of them.
   */
  private boolean isOfMove(TableState table, MappingSpec mappings) {
    if (mappings.isEmpty()
        || table.targetMetadata().isEmpty()
        || table.lastRun().result().errorCode().isPresent()) {
      return true;
    }
    String copy = table.targetMetadata().get();
    boolean atTarget =
        mappings.isChosenByCatalog()
            ? mappings.isTarget(copy, sides.target())
            : isUnder(mappings.targetPrefixes(), copy, sides.target());
    return atTarget
        && (mappings.lacksSourcePrefix()
            || isUnder(
                mappings.sourcePrefixes(), table.lastRun().sourceMetadata(), sides.source()));
  }

  private static boolean isUnder(List<String> prefixes, String file, Storage storage) {
    return prefixes.stream()
        .anyMatch(
            prefix ->
                storage.normalizer().contains(storage.absolute(prefix), storage.absolute(file)));
  }

  /** A table that was moved alone keeps its state in its copy's folder. */
  private Optional<String> folderOfSoleCopy(StatusRequest request) {
    TableQuery query = request.tables();
    if (request.mappings().isChosenByCatalog()) {
      return Optional.empty();
    }
    if (query.location().isPresent() && !request.mappings().isEmpty()) {
      String copy = new CopyLocations(sides, request.mappings()).of(query.location().get());
      return Optional.of(CopyLocations.folderOf(copy));
    }
    CatalogPair both = request.catalogs();
    if (query.names().size() != 1 || both.target().isEmpty()) {
      return Optional.empty();
    }
    try (Catalogs catalogs =
        operation.connect(new CatalogPair(Optional.empty(), both.target(), both.namespaces()))) {
      return catalogs
          .target()
          .orElseThrow()
          .find(catalogs.targetName(query.names().get(0)))
          .map(entry -> CopyLocations.folderOf(entry.pointer()));
    }
  }
}
