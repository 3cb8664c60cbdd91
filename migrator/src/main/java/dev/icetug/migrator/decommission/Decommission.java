package dev.icetug.migrator.decommission;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.TableEnd;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.claims.Area;
import dev.icetug.migrator.claims.CatalogContents;
import dev.icetug.migrator.claims.Claims;
import dev.icetug.migrator.claims.FileClass;
import dev.icetug.migrator.claims.FolderClaims;
import dev.icetug.migrator.claims.LiveClaims;
import dev.icetug.migrator.claims.Owner;
import dev.icetug.migrator.claims.Owner.Standing;
import dev.icetug.migrator.decommission.CopyJudge.Move;
import dev.icetug.migrator.select.QueryScope;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.state.TableState;
import dev.icetug.rewriter.PinnedTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.table.FileWalk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Works out which files of the old storage may be deleted. The files are listed first and the
 * catalogs read last, so that a file which a table takes up meanwhile is known to be in use. It
 * deletes nothing.
 */
public final class Decommission {
  private final StoragePair sides;
  private final Catalogs catalogs;
  private final DecommissionRequest request;
  private final StateSearch states;
  private final RunContext context;
  private final Area area;
  private CopyJudge judge;
  private Verification.Coverage read = Verification.Coverage.NONE;

  /** The target catalog must be given. */
  public Decommission(
      StoragePair sides,
      Catalogs catalogs,
      DecommissionRequest request,
      StateSearch states,
      RunContext context) {
    this.sides = catalogs.reaching(sides);
    this.catalogs = catalogs;
    this.request = request;
    this.states = states;
    this.context = context;
    this.area = Area.ofSource(this.sides, request.mappings());
    this.judge =
        new CopyJudge(
            area,
            request,
            catalogs,
            states,
            new QueryScope(request.tables(), this.sides.source(), catalogs.source().isPresent()),
            context);
  }

  /**
   * Checks the output folder and removes its lists. Call it before anything that can fail, so that
   * no earlier verdict is taken for this one.
   */
  public static void clearOutput(StoragePair sides, DecommissionRequest request) {
    Area area = Area.ofSource(sides, request.mappings());
    String folder = Locations.trim(area.storage().absolute(request.output()));
    if (area.holds(area.folderKey(area.storage(), folder))) {
      throw IcetugException.usage(
          "--output lies in the storage that is to be freed.",
          "Choose a folder outside the source prefixes.");
    }
    if (area.storage().file(folder).isPresent()) {
      throw IcetugException.usage("%s is a file.".formatted(folder), "Give --output a folder.");
    }
    new FileLists(area, folder).removeOld();
  }

  public DecommissionReport run() {
    FileLists lists =
        new FileLists(area, Locations.trim(area.storage().absolute(request.output())));
    try (Claims claims = new Claims(area)) {
      LiveClaims live = new LiveClaims(claims, new UnreadableTables(request, states), context);
      FolderClaims inFolders = new FolderClaims(live);
      long files = list(claims, inFolders);
      Reading before = readCatalogs();
      List<Move> moves =
          context.parallel().map(before.target().entries(), judge::moveOf).stream()
              .flatMap(Optional::stream)
              .toList();
      if (files == 0 && moves.isEmpty()) {
        throw new IcetugException(
            ErrorCode.NO_TABLE,
            area.prefixes().get(0),
            "There is no file under %s, and no table is known to have come from there."
                .formatted(String.join(" or ", area.prefixes())),
            "Check the source prefix, and any --mount.");
      }

      chooseAmong(moves, before);

      Map<Move, Owner> judged = new ConcurrentHashMap<>();
      context.step(
          "Comparing the copies",
          moves.stream().filter(move -> !before.isLive(move)).toList(),
          move -> judged.put(move, claimOldFiles(move, claims)));
      Reading after = readCatalogs();
      context
          .parallel()
          .forEach(judged.entrySet(), move -> confirm(move.getKey(), move.getValue(), after));
      moves.forEach(move -> announce(move, Optional.ofNullable(judged.get(move))));
      claimWhatStays(after, moves, claims, live);
      inFolders.addStrays();
      claimNewTablePlaces(after, claims);
      context.progress().begin("Writing the lists", Progress.UNKNOWN, Progress.UNKNOWN);
      Classifier classifier =
          new Classifier(claims, area, request.mappings(), request.acknowledged());
      DecommissionReport report = lists.write(claims, classifier, read);
      classifier.warnOfUnusedPatterns(context.warnings());
      return report;
    }
  }

  /** An exclusion that missed its table would put that table's files on the list for deleting. */
  private void chooseAmong(List<Move> moves, Reading now) {
    List<TableIdentifier> live = new ArrayList<>();
    if (now.source.isPresent()) {
      now.source.get().entries().forEach(entry -> live.add(entry.entry().name()));
      live.addAll(now.source.get().otherFormats().keySet());
    }
    // Without a source catalog, a pattern that matches nothing may be for a table that never moved.
    Warnings warnings = now.source.isPresent() ? context.warnings() : new Warnings();
    List<TableState> moved = moves.stream().map(Move::state).toList();
    judge = judge.choosing(judge.selection().among(moved, live));
    judge.selection().checkPatterns(moved, live, warnings);
  }

  /** Returns how many files there are. */
  private long list(Claims claims, FolderClaims inFolders) {
    context.progress().begin("Listing the source", Progress.UNKNOWN, Progress.UNKNOWN);
    LongAdder files = new LongAdder();
    BiConsumer<String, FileInfo> add =
        (location, file) -> {
          claims.addListed(location, file.length());
          files.increment();
          context.progress().advance(1, 0);
        };
    context
        .parallel()
        .forEach(area.prefixes(), prefix -> inFolders.search(area.storage(), prefix, add));
    return files.sum();
  }

  /** Both catalogs at one time. */
  private final class Reading {
    private final CatalogContents target;
    private final Optional<CatalogContents> source;
    private final Set<List<String>> places = new HashSet<>();
    private final Map<TableIdentifier, TableIdentifier> desertedViews = new HashMap<>();

    Reading(Optional<CatalogContents> source, CatalogContents target) {
      this.source = source;
      this.target = target;
      source.ifPresent(
          contents -> {
            desertedViews.putAll(contents.viewsByStorageTable());
            contents.tableNames().forEach(desertedViews::remove);
          });
      Stream.concat(source.stream(), Stream.of(target))
          .flatMap(contents -> contents.entries().stream())
          .forEach(
              entry ->
                  places.add(
                      placeOf(entry.identity().uuid(), entry.side(), entry.identity().location())));
    }

    CatalogContents target() {
      return target;
    }

    /** The materialized view that stayed in the source catalog when this table left it. */
    Optional<TableIdentifier> viewDesertedBy(Move move) {
      return TableNames.tryParse(move.state().source().entry()).map(desertedViews::get);
    }

    /** Whether an entry has the old table, under whichever name. */
    boolean isLive(Move move) {
      return places.contains(
          placeOf(move.copy().identity().uuid(), area.storage(), oldLocation(move)));
    }

    boolean hasCopy(Move move) {
      TableIdentity copy = move.copy().identity();
      return places.contains(placeOf(copy.uuid(), move.copy().side(), copy.location()));
    }

    private List<String> placeOf(String uuid, Storage storage, String location) {
      return List.of(uuid.toLowerCase(Locale.ROOT), area.folderKey(storage, location));
    }
  }

  private Reading readCatalogs() {
    context.progress().begin("Reading the catalogs", Progress.UNKNOWN, Progress.UNKNOWN);
    MappingSpec mappings = request.mappings();
    Optional<CatalogContents> source =
        catalogs
            .source()
            .map(
                catalog ->
                    CatalogContents.read(
                        catalog,
                        file ->
                            mappings.isTarget(file, sides.target())
                                ? sides.target()
                                : sides.source(),
                        context.parallel()));
    Function<String, Storage> sideOfCopy =
        file ->
            !mappings.isTarget(file, sides.target()) && area.holds(area.key(sides.source(), file))
                ? sides.source()
                : sides.target();
    return new Reading(
        source,
        CatalogContents.read(catalogs.target().orElseThrow(), sideOfCopy, context.parallel()));
  }

  private String oldLocation(Move move) {
    return TableIdentity.tryRead(area.storage(), move.sourceFile())
        .map(TableIdentity::location)
        .or(
            () ->
                request
                    .mappings()
                    .sourceOf(move.copy().identity().location(), sides.target())
                    .map(area.storage()::absolute))
        .orElse(Locations.parent(move.sourceFile()));
  }

  private Owner claimOldFiles(Move move, Claims claims) {
    RunContext own = context.withProgress(context.progress().forTable(move.name()));
    CopyJudge.Verdict verdict = context.onTable(move.name(), () -> judge.in(own).judge(move));
    synchronized (this) {
      read = read.plus(verdict.read());
    }
    Owner owner = claims.newOwner(move.name(), verdict.standing());
    Storage storage = area.storage();
    claims.addTableFolder(owner, storage, oldLocation(move));
    claims.addMetadataOf(move.copy().identity().uuid(), storage, move.sourceFile());
    try {
      if (!judge.isFreed(move)) {
        claims.addVersion(
            owner,
            storage,
            move.sourceFile(),
            visitor -> walk(move.sourceFile(), verdict, visitor));
      }
    } catch (IcetugException e) {
      IcetugException reason = Claims.unlessFatal(e);
      if (owner.isMoved()) {
        owner.settle(Standing.unmoved("Its old files cannot all be read. " + reason.problem()));
      }
    }
    return owner;
  }

  /** History that was never copied is left uncited, and so is not deletable. */
  private void walk(String file, CopyJudge.Verdict verdict, FileWalk.Visitor visitor) {
    FileWalk walk = new FileWalk(area.storage(), context.parallel());
    if (!verdict.withoutHistory() || verdict.standing().fileClass() != FileClass.MOVED) {
      walk.visit(file, visitor);
      return;
    }
    try (PinnedTable table = new PinnedTable(area.storage(), file)) {
      walk.visit(TableDocument.read(file, table.openCurrentSnapshotOnly()), visitor);
    }
  }

  /** Comparing the copies may take days, in which anything can happen. */
  private void confirm(Move move, Owner owner, Reading now) {
    if (!owner.isMoved()) {
      return;
    }
    if (now.isLive(move)) {
      owner.settle(Standing.inUse("It was registered again during this run."));
    } else if (now.viewDesertedBy(move).isPresent()) {
      owner.settle(
          Standing.inUse(
              "It holds the rows of the materialized view %s, which is still in the source catalog. Create that view anew at the target, and drop the old one."
                  .formatted(now.viewDesertedBy(move).orElseThrow())));
    } else if (!now.hasCopy(move)) {
      owner.settle(Standing.unmoved("Its copy left the target catalog during this run."));
    } else {
      judge.laterVersion(move).ifPresent(owner::settle);
    }
  }

  /** A table without an owner was not compared, because it is still live at the source. */
  private void announce(Move move, Optional<Owner> owner) {
    FileClass standing = owner.map(Owner::fileClass).orElse(FileClass.IN_USE);
    context
        .progress()
        .endTable(
            new TableEnd(move.name(), standing.label(), !standing.blocks(), Optional.empty()));
  }

  private void claimNewTablePlaces(Reading now, Claims claims) {
    NewTablePlaces places = new NewTablePlaces(claims, area, request, context);
    TableCatalog target = catalogs.target().orElseThrow();
    places.addTarget(target);
    catalogs
        .source()
        .filter(source -> !catalogs.areOne())
        .ifPresent(source -> places.addSource(source, now.source.orElseThrow()));
  }

  private void claimWhatStays(Reading now, List<Move> moves, Claims claims, LiveClaims live) {
    Set<String> copied =
        moves.stream().map(move -> move.copy().identity().uuid()).collect(Collectors.toSet());
    now.source.ifPresent(
        contents ->
            live.addCatalog(
                contents,
                entry ->
                    Optional.of(
                        claims.newOwner(
                            entry.name(),
                            copied.contains(entry.identity().uuid())
                                ? Standing.inUse(
                                    "It has a copy, and is still in the catalog %s. Run migrate with --retire-source."
                                        .formatted(entry.catalog().name()))
                                : Standing.unmoved(
                                    "It is in the catalog %s, and the state knows no registered copy of it. Move it, or drop it."
                                        .formatted(entry.catalog().name())))),
                sides.source()));
    live.addCatalog(
        now.target,
        entry ->
            Optional.of(
                claims.newOwner(
                    entry.name(),
                    Standing.inUse(
                        "It is in the catalog %s, and has files or a write path here. Have an engine rewrite them at the target."
                            .formatted(entry.catalog().name())))),
        sides.target());
    for (String typed :
        Stream.concat(request.mappings().targetPrefixes().stream(), request.stateDirs().stream())
            .toList()) {
      String folder = sides.target().absolute(typed);
      if (area.holds(area.folderKey(sides.target(), folder))) {
        claims.reserve(
            claims.newOwner(
                folder, Standing.inUse("The move writes here, inside a source prefix.")),
            sides.target(),
            folder);
      }
    }
  }
}
