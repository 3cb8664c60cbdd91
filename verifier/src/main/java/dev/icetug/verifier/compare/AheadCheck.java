package dev.icetug.verifier.compare;

import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableVersion;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.verifier.compare.ManifestListCheck.Pair;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestCursor;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableDocument.Snapshot;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Judges a target that has had commits since it was copied. It must descend from the source's
 * version, and what it has gained must be whole. The snapshots that both sides have are compared as
 * always.
 */
public final class AheadCheck {
  private final VerifyContext comparison;
  private final FileCheck files;
  private final Findings findings;
  private final TableDocument source;
  private final TableDocument target;

  /** Whether the target is a later version than the source. A copy keeps its original's time. */
  public static boolean hasMovedOn(TableDocument source, TableDocument target, Storage storage) {
    return target.lastUpdatedMillis() != source.lastUpdatedMillis()
        && new VersionOrder(storage).isLater(target.version(), source.version());
  }

  public AheadCheck(VerifyContext comparison, FileCheck files) {
    this.comparison = comparison;
    this.files = files;
    this.findings = comparison.findings();
    this.source = comparison.source().document();
    this.target = comparison.target().document();
  }

  /** {@code compared} are the manifests that both sides have. */
  public void run(Set<Pair> compared) {
    if (checkDescent()) {
      accountForExpired();
    }
    Set<String> known =
        compared.stream().map(pair -> pair.target().path()).collect(Collectors.toSet());
    Map<String, ManifestRef> gained = new ConcurrentHashMap<>();
    comparison
        .run()
        .step(
            "Reading later snapshots",
            gainedSnapshots(),
            snapshot -> {
              String list = snapshot.manifestList().orElse(target.file());
              if (snapshot.manifestList().isEmpty()
                  || comparison.requireInTarget(
                      list, "the manifest list of snapshot " + snapshot.id())) {
                comparison
                    .fromTarget(list, () -> comparison.target().manifests(snapshot))
                    .orElse(List.of())
                    .forEach(manifest -> gained.putIfAbsent(manifest.path(), manifest));
              }
            });
    gained.keySet().removeAll(known);
    try (SpillSorter cited = new SpillSorter()) {
      comparison
          .run()
          .step(
              "Reading later manifests",
              gained.values(),
              manifest -> readManifest(manifest, cited));
      comparison.run().parallel().forEach(cited, record -> checkFile(new Unpacker(record)));
    }
  }

  private List<Snapshot> gainedSnapshots() {
    return target.snapshots().values().stream()
        .filter(snapshot -> !source.snapshots().containsKey(snapshot.id()))
        .toList();
  }

  /** Returns whether the target is known to have held the source's version. */
  private boolean checkDescent() {
    Optional<String> copy =
        registeredCopy().or(this::loggedCopy).or(comparison.options()::servedCopy);
    if (copy.isPresent()) {
      return compareLoggedVersion(copy.get());
    }

    long lastSequence = source.root().findNumber("last-sequence-number").orElse(0L);
    boolean numberUsedTwice =
        gainedSnapshots().stream()
            .map(snapshot -> snapshot.fields().findNumber("sequence-number").orElse(0L))
            .anyMatch(number -> number > 0 && number <= lastSequence);
    if (numberUsedTwice || logReachesBack()) {
      findings.target(
          FindingCode.TARGET_BEHIND,
          target.file(),
          "it has moved on from an earlier version, and lacks the source's later commits");
      return false;
    }
    if (comparison.options().provenEarlier().isPresent()) {
      return true;
    }
    List<Long> lacking = new MetadataCheck(comparison).lacking();
    findings.target(
        lacking.isEmpty() ? FindingCode.DESCENT_UNKNOWN : FindingCode.SNAPSHOT_MISSING,
        target.file(),
        "its metadata log does not reach back to the source's version, no verification of that is"
            + " recorded"
            + (lacking.isEmpty() ? "" : ", and it lacks " + MetadataCheck.describe(lacking)));
    return false;
  }

  /** Whether the target's log has a version from before the source's. */
  private boolean logReachesBack() {
    Map.Entry<String, Long> oldest =
        target.metadataLog().entrySet().stream().findFirst().orElse(null);
    if (oldest == null) {
      return false;
    }
    String name = Locations.name(oldest.getKey());
    String served = servedForSource().map(found -> Locations.name(found.file())).orElse("");
    if (VersionOrder.areNumberedInOrder(name, served)) {
      return MetadataFiles.version(name) < MetadataFiles.version(served);
    }
    TableVersion logged =
        TableVersion.named(oldest.getKey(), target.version().uuid(), oldest.getValue());
    return !new VersionOrder(comparison.target().storage()).isLater(logged, source.version());
  }

  private Optional<String> loggedCopy() {
    return target.metadataLog().entrySet().stream()
        .filter(entry -> entry.getValue() == source.lastUpdatedMillis())
        .map(Map.Entry::getKey)
        .reduce((earlier, later) -> later);
  }

  /** The copy of the source's version, if the log has the file that a server wrote in its place. */
  private Optional<String> registeredCopy() {
    return servedForSource()
        .filter(served -> target.metadataLog().containsKey(served.file()))
        .map(ServedMark.Served::registered);
  }

  /** The file that a server wrote for the copy of the source's version. */
  private Optional<ServedMark.Served> servedForSource() {
    Storage storage = comparison.target().storage();
    String uuid = target.root().findText("table-uuid").orElse("");
    return comparison
        .fromTarget(
            target.file(), () -> ServedMark.read(storage, Locations.parent(target.file()), uuid))
        .flatMap(mark -> mark)
        .flatMap(ServedMark::served)
        .filter(ServedMark.Served::whole)
        .filter(
            served -> Locations.name(served.registered()).equals(Locations.name(source.file())));
  }

  /**
   * A time in a log does not show that the version was a true copy. Returns false if neither that
   * file nor a record of it is left.
   */
  private boolean compareLoggedVersion(String file) {
    Storage storage = comparison.target().storage();

    if (!comparison.requireInTarget(file, "an entry of the metadata log")) {
      return false;
    }
    if (comparison.fromTarget(file, () -> storage.file(file).isEmpty()).orElse(true)) {
      if (comparison.options().provenEarlier().isPresent()) {
        return true;
      }
      findings.target(
          FindingCode.DESCENT_UNKNOWN,
          file,
          "this copy of the source's version is gone, and no verification of it is recorded");
      return false;
    }
    Optional<TableDocument> copied =
        comparison.fromTarget(file, () -> TableDocument.read(file, storage.open(file)));
    copied.ifPresent(version -> new MetadataCheck(comparison.ofSameVersion(version)).run());
    return copied.isPresent();
  }

  /** Equal bytes give equal rows, so a record at the level bytes serves for rows too. */
  private void accountForExpired() {
    List<Long> lacking = new MetadataCheck(comparison).lacking();
    if (lacking.isEmpty()) {
      return;
    }
    String gone = MetadataCheck.describe(lacking);
    Level needed = comparison.options().level() == Level.STRUCTURE ? Level.STRUCTURE : Level.BYTES;
    Level proven = comparison.options().provenEarlier().orElse(null);
    if (proven == null) {
      findings.target(
          FindingCode.SNAPSHOT_MISSING,
          target.file(),
          "it lacks %s, and no verification is recorded that would show them to have been copied"
              .formatted(gone));
    } else {
      findings.target(
          proven.includes(needed) ? FindingCode.HISTORY_EXPIRED : FindingCode.DESCENT_UNKNOWN,
          target.file(),
          "it no longer has %s, which passed at the level %s"
              .formatted(gone, proven.name().toLowerCase(Locale.ROOT)));
    }
  }

  private void readManifest(ManifestRef manifest, SpillSorter cited) {
    if (!comparison.requireInTarget(manifest.path(), "a manifest of a later snapshot")) {
      return;
    }
    findings.attempt(
        Side.TARGET,
        manifest.path(),
        () -> {
          try (ManifestCursor cursor = comparison.target().entries(manifest)) {
            comparison.checkRecordedSize(
                manifest.path(), manifest.length(), cursor.length(), "manifest_length");
            for (FileEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
              if (entry.isLive()
                  && comparison.requireInTarget(entry.path(), "a file of " + manifest.path())) {
                cited.add(
                    new Packer()
                        .text(entry.path())
                        .text(entry.kind().name())
                        .number(entry.size())
                        .pack());
              }
            }
          }
        });
  }

  /** A later snapshot may still hold a copied file, which is then compared with its source. */
  private void checkFile(Unpacker fields) {
    String file = fields.text();
    FileKind kind = FileKind.valueOf(fields.text());
    long recorded = fields.number();
    Optional<String> original = kind.isRewritten() ? Optional.empty() : originalOf(file);
    if (original.isPresent()) {
      files.add(kind, original.get(), recorded, file, recorded);
      return;
    }
    findings.attempt(
        Side.TARGET,
        file,
        () -> {
          Optional<FileInfo> found = comparison.target().file(file);
          if (found.isEmpty()) {
            findings.target(FindingCode.FILE_MISSING, file, file + " does not exist");
          } else {
            comparison.checkRecordedSize(
                file, recorded, found.get().length(), "file_size_in_bytes");
          }
        });
  }

  /**
   * Whether the comparison covers a file of the target, because it is the copy of one of the
   * source.
   */
  public boolean isCompared(FileKind kind, String file) {
    if (kind == FileKind.STATISTICS) {
      return source.statisticsFiles().stream()
          .map(Locations::name)
          .anyMatch(Locations.name(file)::equals);
    }
    return !kind.isRewritten() && originalOf(file).isPresent();
  }

  private Optional<String> originalOf(String file) {
    for (Mapping mapping : comparison.scope().map().mappings()) {
      if (Locations.covers(mapping.to(), file)) {
        String original = mapping.from() + file.substring(mapping.to().length());
        if (comparison
            .fromSource(original, () -> comparison.source().file(original).isPresent())
            .orElse(false)) {
          return Optional.of(original);
        }
      }
    }
    return Optional.empty();
  }
}
