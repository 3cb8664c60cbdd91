package dev.icetug.verifier.compare;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.ValueFormatter;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.table.OlderMetadata;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the files that metadata cites outside of snapshots: statistics, and earlier versions. */
public final class SideFilesCheck {
  private static final String PATH = "statistics-path";
  private static final String SIZE = "file-size-in-bytes";

  private final VerifyContext comparison;
  private final Findings findings;
  private final TableDocument source;
  private final TableDocument target;

  public SideFilesCheck(VerifyContext comparison) {
    this.comparison = comparison;
    this.findings = comparison.findings();
    this.source = comparison.source().document();
    this.target = comparison.target().document();
  }

  public void checkStatistics(boolean sameVersion, FileCheck files) {
    Map<String, JsonObject> before = source.statistics();
    Map<String, JsonObject> after = target.statistics();
    for (String name : MetadataCheck.union(before.keySet(), after.keySet())) {
      JsonObject original = before.get(name);
      JsonObject copy = after.get(name);
      if (copy != null && !comparison.requireInTarget(copy.text(PATH), "the file for " + name)) {
        continue;
      }
      if (original != null
          && copy != null
          && (sameVersion
              || Locations.name(original.text(PATH)).equals(Locations.name(copy.text(PATH))))) {
        MetadataCheck.union(original.values().keySet(), copy.values().keySet()).stream()
            .filter(key -> !key.equals(PATH))
            .forEach(
                key ->
                    findings.compare(
                        FindingCode.STATISTICS_DIFFER,
                        target.file(),
                        key + " in " + name,
                        withoutEmpties(original.values().get(key)),
                        withoutEmpties(copy.values().get(key))));
        files.add(
            FileKind.STATISTICS,
            original.text(PATH),
            original.findNumber(SIZE).orElse(ManifestRef.UNRECORDED),
            copy.text(PATH),
            copy.findNumber(SIZE).orElse(ManifestRef.UNRECORDED));
      } else if (sameVersion && original == null) {
        findings.target(
            FindingCode.STATISTICS_DIFFER, target.file(), "only the target has " + name);
      } else if (sameVersion
          && original != null
          && (target.snapshots().containsKey(original.number("snapshot-id"))
              || !comparison.options().equivalence().currentSnapshotOnly())) {
        reportDropped(name, original.text(PATH));
      }
    }
  }

  /** Iceberg's writer leaves out the empty maps and the nulls that others write. */
  private static @Nullable Object withoutEmpties(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> kept = new LinkedHashMap<>();
      map.forEach(
          (key, inner) ->
              Optional.ofNullable(withoutEmpties(inner)).ifPresent(found -> kept.put(key, found)));
      return kept.isEmpty() ? null : kept;
    }
    return value instanceof List<?> list
        ? list.stream().map(SideFilesCheck::withoutEmpties).toList()
        : value;
  }

  private void reportDropped(String name, String file) {
    comparison
        .fromSource(file, () -> comparison.source().file(file))
        .ifPresent(
            found -> {
              if (found.isPresent()) {
                findings.target(
                    FindingCode.STATISTICS_DIFFER, target.file(), "the target lacks " + name);
              } else {
                findings.sourceFlaw(
                    file, "this statistics file does not exist, and the target no longer cites it");
              }
            });
  }

  /** A commit at the target may delete the files in its metadata log, so they must be its own. */
  public void checkMetadataLog(StagedMetadata staged) {
    List<String> log =
        target.metadataLog().keySet().stream()
            .filter(file -> comparison.requireInTarget(file, "an entry of the metadata log"))
            .filter(file -> comparison.verified().isEmpty() || staged.holds(file))
            .toList();
    comparison
        .run()
        .step(
            "Checking older metadata",
            log,
            file -> {
              try {
                for (String location :
                    OlderMetadata.locations(
                        file, staged.open(file, comparison.target().storage()))) {
                  comparison.requireNotSource(location, "a location in the older version " + file);
                }
              } catch (IcetugException e) {
                reportUnreadable(file, e);
              }
            });
  }

  /** Readers begin at the version that the hint names, and some look no further. */
  public void checkVersionHint() {
    Storage storage = comparison.target().storage();
    String folder = Locations.parent(target.file());
    String file = Locations.join(folder, MetadataFiles.VERSION_HINT);
    String name = Locations.name(target.file());
    comparison
        .fromTarget(file, () -> MetadataFiles.readHint(storage, folder))
        .flatMap(hint -> hint)
        .filter(hint -> !MetadataFiles.isNamedByHint(name, hint))
        .ifPresent(
            hint -> {
              Optional<String> named =
                  TableLocator.metadataNames(storage, folder).stream()
                      .filter(other -> MetadataFiles.isNamedByHint(other, hint))
                      .findFirst();
              if (named
                  .filter(other -> MetadataFiles.version(other) >= MetadataFiles.version(name))
                  .isPresent()) {
                return;
              }
              if (comparison
                  .source()
                  .live()
                  .flatMap(
                      table ->
                          MetadataFiles.readHint(table.storage(), Locations.parent(source.file())))
                  .filter(hint::equals)
                  .isPresent()) {
                findings.sourceFlaw(file, "it does not name the current version on either side");
              } else {
                findings.target(
                    named.isPresent() ? FindingCode.STALE_VERSION_HINT : FindingCode.FILE_MISSING,
                    file,
                    "it names version %s, which %s"
                        .formatted(
                            ValueFormatter.value(hint),
                            named.isPresent() ? "is older than " + name : "does not exist"));
              }
            });
  }

  private void reportUnreadable(String file, IcetugException failure) {
    Optional<String> original =
        source.metadataLog().keySet().stream()
            .filter(entry -> Locations.name(entry).equals(Locations.name(file)))
            .findFirst();
    // A table that stays in place keeps its log, which may name a store that it left long ago.
    if ((failure.code() != ErrorCode.STORAGE_FAILURE || comparison.scope().isInPlace())
        && original.isPresent()
        && !comparison
            .fromSource(original.get(), () -> comparison.source().hasSoundMetadata(original.get()))
            .orElse(true)) {
      findings.sourceFlaw(
          original.get(), "this older metadata file is missing or damaged on both sides");
    } else {
      findings.unreadable(Side.TARGET, file, failure);
    }
  }
}
