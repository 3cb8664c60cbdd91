package dev.icetug.migrator.deletion;

import dev.icetug.core.Parallel;
import dev.icetug.core.Quantities;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TemporaryEntries;
import dev.icetug.migrator.claims.SourceClaims;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.rewriter.metadata.OutlineReader;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.verifier.findings.Deletion;
import dev.icetug.verifier.findings.Deletion.Code;
import dev.icetug.verifier.findings.Deletion.Reason;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.table.PlainCopy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Finds out whether the version that was compared is the source's current one, and whether the
 * copy's readers get all of it.
 */
final class SourceVersion implements AutoCloseable {
  private static final int NAMED_REFS = 5;

  private final Catalogs catalogs;
  private final Compared table;
  private final Verification check;
  private final String file;
  private final Optional<CatalogEntry> entry;
  private final Storage source;
  private final Storage target;
  private final List<Reason> reasons = new ArrayList<>();

  SourceVersion(StoragePair sides, Catalogs catalogs, Compared table) {
    this.catalogs = catalogs;
    this.table = table;
    this.check = table.verification();
    this.file = check.source().metadataFile();
    this.entry =
        table.source() instanceof TableRef.InCatalog named && !table.retiredNow()
            ? find(catalogs.source().orElseThrow(), named.entry())
            : Optional.empty();
    Optional<CatalogEntry> copy =
        table.targetName().flatMap(name -> find(catalogs.target().orElseThrow(), name));
    this.source = sides.source().withSettings(settingsOf(entry.filter(this::isAtVersion)));
    this.target = catalogs.reaching(sides).target().withSettings(settingsOf(copy));
  }

  private static Optional<CatalogEntry> find(TableCatalog catalog, TableIdentifier name) {
    return catalog
        .find(name)
        .or(() -> new CatalogViews(catalog).find(name))
        .or(() -> new TemporaryEntries(catalog).find(name));
  }

  private static Map<String, String> settingsOf(Optional<CatalogEntry> entry) {
    return entry.map(CatalogEntry::settings).orElse(Map.of());
  }

  private boolean isAtVersion(CatalogEntry found) {
    return found.pointer().equals(file);
  }

  SourceClaims.Source asSource() {
    return new SourceClaims.Source(source, file, entry.map(CatalogEntry::name));
  }

  /**
   * The source prefix of a table that was given by its location, where its neighbours lie. Nothing
   * for a whole bucket or filesystem, which would take too long to list, or if a mount has put the
   * table in another place than its prefix.
   */
  Optional<String> prefixToSearch() {
    if (!(table.source() instanceof TableRef.AtLocation)) {
      return Optional.empty();
    }
    return check.mappings().stream()
        .map(Mapping::from)
        .filter(prefix -> !Locations.path(prefix).replace("/", "").isEmpty())
        .filter(
            prefix ->
                Locations.covers(Locations.trim(source.canonical(prefix)), source.canonical(file)))
        .findFirst();
  }

  /** Runs once. */
  Deletion examine(Parallel parallel) {
    boolean writable = checkIsCurrent();
    if (!reasons.isEmpty()) {
      return new Deletion(reasons, writable);
    }
    // A catalog's pointer outranks a hint that is left from the table's time as a Hadoop table.
    if (table.source() instanceof TableRef.AtLocation
        || catalogs.source().filter(TableCatalog::isFolderBased).isPresent()) {
      checkHint(source, file, "source");
    }
    checkHint(target, check.target().metadataFile(), "target");
    if (!ViewFile.isView(source, file)) {
      checkHistory();
    }
    if (reasons.isEmpty()) {
      checkIsNoCopy(parallel);
    }
    if (reasons.isEmpty()
        && check.mappings().stream().anyMatch(mapping -> target.isLocal(mapping.to()))) {
      new LocalFlush(target).run(check, parallel);
    }
    return new Deletion(reasons, writable);
  }

  /** Returns whether a writer can still commit to the source. */
  private boolean checkIsCurrent() {
    if (table.retiredNow()) {
      return false;
    }
    if (table.source() instanceof TableRef.AtLocation given) {
      checkNotGuessed(given.name());
      checkNoLaterFile();
      return true;
    }
    if (entry.filter(this::isAtVersion).isPresent()) {
      return true;
    }
    MappingSpec mappings = MappingSpec.of(check.mappings());
    boolean movedInPlace =
        entry.filter(found -> mappings.isTarget(found.pointer(), target)).isPresent();
    if (table.source() instanceof TableRef.Retired) {
      checkNoLaterFile();
    } else if (!movedInPlace) {
      reasons.add(
          new Reason(
              Code.SOURCE_CHANGED,
              "%s no longer points to %s.".formatted(table.source().name(), file),
              "Stop the writers, run migrate again, and then verify."));
      return true;
    }
    return false;
  }

  /**
   * In a Hadoop table the arrival of a metadata file is the commit. A catalog's writer writes the
   * file first, and leaves it behind if the commit then fails.
   */
  private void checkNotGuessed(String given) {
    boolean named = source.absolute(given).equals(file);
    if (!named && MetadataFiles.numbering(Locations.name(file)) != MetadataFiles.Numbering.HADOOP) {
      reasons.add(
          new Reason(
              Code.VERSION_GUESSED,
              "%s is the highest version in its folder, but only the table's catalog knows whether it was committed."
                  .formatted(file),
              "Run verify with --source-catalog, or give --source the metadata file that the"
                  + " catalog points to."));
    }
  }

  private void checkNoLaterFile() {
    // A commit may have removed the file that was compared.
    if (source.file(file).isEmpty()
        || TableLocator.hasLaterVersion(source, file)
        || wasTakenUpByCatalog()) {
      reasons.add(
          new Reason(
              Code.SOURCE_CHANGED,
              "The source has a later metadata file than %s.".formatted(file),
              "Stop the writers and move the newest version. If that file was never committed,"
                  + " verify with --source-catalog."));
    }
  }

  /** A catalog that takes up a Hadoop table counts its versions from zero again. */
  private boolean wasTakenUpByCatalog() {
    FolderTables.Version compared =
        new FolderTables.Version(file, TableIdentity.read(source, file));
    FolderTables folder = new FolderTables(source, Locations.parent(file));
    for (FolderTables.Version other : folder.newest()) {
      if (TableIdentity.isSameTable(other.identity().uuid(), compared.identity().uuid())
          && folder.mayGoBeyond(other, compared)) {
        return true;
      }
    }
    return false;
  }

  private void checkHint(Storage storage, String metadataFile, String side) {
    String folder = Locations.parent(metadataFile);
    String name = Locations.name(metadataFile);
    Optional<String> hint = MetadataFiles.readHint(storage, folder);
    if (hint.isPresent() && !MetadataFiles.isNamedByHint(name, hint.get())) {
      reasons.add(
          new Reason(
              Code.STALE_VERSION_HINT,
              "The %s's %s does not name %s, so some readers of that folder get another version."
                  .formatted(side, Locations.join(folder, MetadataFiles.VERSION_HINT), name),
              "If %s is current, write %s into the hint. Then run verify again."
                  .formatted(name, MetadataFiles.hintFor(name, hint.get()))));
    }
  }

  /** What a target that has moved on has expired by itself was not left behind. */
  private void checkHistory() {
    boolean movedOn = check.options().mode() == VerifyOptions.ComparisonMode.AHEAD;
    Optional<TableMetadata> served =
        movedOn
            ? Optional.empty()
            : table.targetName().flatMap(name -> catalogs.target().orElseThrow().served(name));
    if (check.options().equivalence().currentSnapshotOnly()) {
      String copy = check.target().metadataFile();
      TableOutline outline = OutlineReader.read(copy, target.open(copy));
      checkHasAll(
          "The copy lacks",
          outline.refs().keySet(),
          outline.snapshots().stream().map(TableOutline.Snapshot::id).collect(Collectors.toSet()),
          "Move the table again without --current-snapshot-only, or expire that history at the"
              + " source. Then run verify.");
    } else if (served.isPresent()) {
      checkHasAll(
          "The target catalog does not serve",
          served.get().refs().keySet(),
          served.get().snapshots().stream().map(Snapshot::snapshotId).collect(Collectors.toSet()),
          "Register the copy in a catalog that serves all of it, and run verify.");
    }
  }

  private void checkHasAll(String subject, Set<String> refs, Set<Long> snapshots, String nextStep) {
    TableOutline original = OutlineReader.read(file, source.open(file));
    List<String> lacking = new ArrayList<>();
    long count = original.snapshots().stream().filter(one -> !snapshots.contains(one.id())).count();
    if (count > 0) {
      lacking.add(Quantities.count(count, "snapshot"));
    }
    List<String> lostRefs =
        original.refs().keySet().stream()
            .filter(ref -> !ref.equals("main") && !refs.contains(ref))
            .sorted()
            .toList();
    if (!lostRefs.isEmpty()) {
      lacking.add(
          "the branches and tags "
              + lostRefs.stream().limit(NAMED_REFS).collect(Collectors.joining(", "))
              + (lostRefs.size() > NAMED_REFS ? " and others" : ""));
    }
    if (!lacking.isEmpty()) {
      reasons.add(
          new Reason(
              Code.HISTORY_LEFT,
              "%s %s of %s.".formatted(subject, String.join(" and ", lacking), file),
              nextStep));
    }
  }

  /** The files that a plain copy cites are another table's, which may be in no catalog. */
  private void checkIsNoCopy(Parallel parallel) {
    String location = TableIdentity.read(source, file).location();
    // The comparison has shown that the mappings cover every file.
    boolean allFilesInside =
        check.mappings().stream()
            .allMatch(mapping -> source.normalizer().contains(location, mapping.from()));
    Optional<PlainCopy> copy =
        allFilesInside
            ? PlainCopy.findByPlace(source, file)
            : PlainCopy.find(source, parallel, file);
    copy.map(PlainCopy::refusal)
        .ifPresent(
            refusal ->
                reasons.add(new Reason(Code.PLAIN_COPY, refusal.problem(), refusal.nextStep())));
  }

  @Override
  public void close() {
    source.close();
    target.close();
  }
}
