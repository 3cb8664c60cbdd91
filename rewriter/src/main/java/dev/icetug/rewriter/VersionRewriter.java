package dev.icetug.rewriter;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.StreamMark;
import dev.icetug.core.table.WriteProperties;
import dev.icetug.rewriter.deletes.PuffinFile;
import dev.icetug.rewriter.metadata.MetadataEditor;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.rewriter.metadata.TableOutline.LogEntry;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Rewrites the metadata JSON files, and decides which statistics files and older versions to keep.
 */
final class VersionRewriter {
  private static final Set<String> BLOBS_WITHOUT_LOCATIONS = Set.of("apache-datasketches-theta-v1");

  private final RewriteContext rewrite;
  private final EarlierRun earlier;
  private final PinnedTable table;
  private final TableOutline outline;

  /** Files known to be gone. Every version leaves them out. */
  private final Set<String> missing = ConcurrentHashMap.newKeySet();

  /** Older versions that could not be rewritten. Only the newest version leaves them out. */
  private final Set<String> unusable = ConcurrentHashMap.newKeySet();

  VersionRewriter(
      RewriteContext rewrite, EarlierRun earlier, PinnedTable table, TableOutline outline) {
    this.rewrite = rewrite;
    this.earlier = earlier;
    this.table = table;
    this.outline = outline;
  }

  /** Checks the locations that are not files, before anything is written. */
  void checkProperties() {
    rewrite.problems().requireFolder(outline.location());
    PrefixMap map = rewrite.relocation().map();
    rewrite
        .problems()
        .refusals()
        .attempt(
            () -> WriteProperties.requireMovable(outline.location(), outline.properties(), map));
    Set<String> steering = WriteProperties.namingSource(outline.properties(), map).keySet();
    outline
        .properties()
        .forEach(
            (key, value) -> {
              if (MetadataFiles.PATH_PROPERTIES.contains(key)) {
                rewrite.problems().requireFolder(value);
              } else if (map.isMentionedIn(value) && !steering.contains(key)) {
                rewrite.warn(
                    Warnings.Code.PROPERTY_NAMES_SOURCE,
                    table.file(),
                    "The property %s names the source, and is kept as it is. Change it at the target if it should move."
                        .formatted(key));
              } else if (key.equals(WriteProperties.LOCATION_PROVIDER)) {
                rewrite.warn(
                    Warnings.Code.PROPERTY_NAMES_SOURCE,
                    table.file(),
                    "The table has its own location provider, %s. Check that it does not write to the source."
                        .formatted(value));
              }
            });
  }

  void planStatistics(CopySet copies) {
    rewrite.step(
        "Finding statistics",
        outline.statistics(),
        statistics -> {
          String file = statistics.file();
          String target = rewrite.problems().targetOf(file, false);
          if (target.equals(file) || earlier.hasStatistics(target)) {
            return;
          }
          if (rewrite.source().file(file).isEmpty()) {
            missing.add(file);
            rewrite.warn(
                Warnings.Code.STATISTICS_DROPPED,
                file,
                file
                    + " does not exist, so the target does not cite it. Compute the statistics"
                    + " again there.");
            return;
          }
          if (statistics.puffin()) {
            checkBlobTypes(file);
          }
          copies.copy(FileKind.STATISTICS, file, target, statistics.size());
        });
  }

  private void checkBlobTypes(String file) {
    try (SeekableInput in = rewrite.source().open(file)) {
      new PuffinFile(in)
          .blobTypes().stream()
              .filter(type -> !BLOBS_WITHOUT_LOCATIONS.contains(type))
              .forEach(
                  type ->
                      rewrite.warn(
                          Warnings.Code.UNKNOWN_STATISTICS,
                          file,
                          "%s holds a blob of type %s, which is copied as it is. Check that it names no location."
                              .formatted(file, type)));
    } catch (IOException | IllegalArgumentException e) {
      rewrite.warn(
          Warnings.Code.UNKNOWN_STATISTICS,
          file,
          "%s is not a readable Puffin file (%s), and is copied as it is."
              .formatted(file, IcetugException.reason(e)));
    }
  }

  void stage() {
    String end = rewrite.relocation().sourceMetadata();
    List<String> log = outline.metadataLog().stream().map(LogEntry::file).distinct().toList();
    boolean endIsMoved = earlier.isVersion(Locations.name(end));
    int start =
        endIsMoved
            ? log.size()
            : IntStream.range(0, log.size())
                .filter(i -> earlier.isVersionOrAncestor(Locations.name(log.get(i))))
                .max()
                .orElse(-1);
    Set<String> wanted = ConcurrentHashMap.newKeySet();
    rewrite.step(
        "Finding older metadata",
        IntStream.range(0, log.size()).boxed().toList(),
        i -> {
          // Some writers list the current file in its own log.
          if (!Locations.name(log.get(i)).equals(Locations.name(end))
              && isWanted(log.get(i), i <= start)) {
            wanted.add(log.get(i));
          }
        });
    rewrite.step("Rewriting older metadata", wanted, this::stageOlder);
    if (!endIsMoved) {
      rewrite.stager().stage(FileKind.METADATA, end, this::writeNewest);
    }
  }

  void writeNewest(OutputStream out) throws IOException {
    OptionalLong only =
        rewrite.options().currentSnapshotOnly()
            ? OptionalLong.of(outline.currentSnapshotId())
            : OptionalLong.empty();
    MetadataEditor.rewrite(table.file(), table.open(), new Names(true), only, out);
  }

  private boolean isWanted(String file, boolean upToStart) {
    Optional<String> target = safeTarget(file, true);
    if (target.isEmpty()) {
      drop(missing, file, "no prefix covers it");
      return false;
    }
    if (upToStart && earlier.hasMetadata(file, target.get())) {
      return false;
    }
    if (upToStart && earlier.isUnverified()) {
      drop(missing, file, "the earlier run did not move it");
      return false;
    }
    if (rewrite.source().file(file).isEmpty()) {
      drop(missing, file, "it does not exist");
      return false;
    }
    return true;
  }

  /** Only its strings are mapped. The snapshots that have expired since are not followed. */
  private void stageOlder(String file) {
    try {
      rewrite
          .stager()
          .stage(
              FileKind.OLDER_METADATA,
              file,
              out ->
                  MetadataEditor.rewrite(
                      file,
                      rewrite.source().open(file),
                      new Names(false),
                      OptionalLong.empty(),
                      out));
    } catch (IcetugException e) {
      switch (e.code()) {
        case UNMAPPED_LOCATION ->
            drop(unusable, file, "no prefix covers its location " + e.location());
        case MISSING_FILE -> drop(unusable, file, "it does not exist");
        case DAMAGED_FILE, LIMIT_EXCEEDED -> drop(unusable, file, "it is damaged");
        case UNSUPPORTED_FORMAT -> drop(unusable, file, "icetug cannot read its compression");
        default -> throw e;
      }
    }
  }

  private void drop(Set<String> dropped, String file, String reason) {
    dropped.add(file);
    rewrite.warn(
        Warnings.Code.OLD_METADATA_DROPPED,
        file,
        "The older metadata file %s is left out of the target's metadata log, because %s. No snapshot depends on it."
            .formatted(file, reason));
  }

  private Optional<String> safeTarget(String location, boolean rewritten) {
    return rewrite
        .relocation()
        .map()
        .match(location)
        .filter(match -> !Locations.climbs(match.remainder()))
        .map(match -> rewrite.relocation().target(match, rewritten));
  }

  private final class Names implements MetadataEditor.Relocator {
    private final boolean newest;

    Names(boolean newest) {
      this.newest = newest;
    }

    @Override
    public String required(String location, boolean rewritten) {
      if (newest) {
        // Any that is unmapped has been reported already.
        return safeTarget(location, rewritten).orElse(location);
      }
      return safeTarget(location, rewritten)
          .orElseThrow(
              () ->
                  new IcetugException(
                      ErrorCode.UNMAPPED_LOCATION,
                      location,
                      "No prefix covers its location %s.".formatted(location),
                      "Add a mapping for it."));
    }

    @Override
    public void editProperties(JsonObject properties) {
      WriteProperties.moved(properties.values(), rewrite.relocation().map())
          .forEach(properties::put);
    }

    @Override
    public void editLoneSummary(JsonObject summary) {
      for (StreamMark mark : table.writerState().marksForCurrentSnapshot()) {
        mark.entries().forEach(summary::put);
      }
    }

    @Override
    public Optional<String> logEntry(String file) {
      return missing.contains(file) || (newest && unusable.contains(file))
          ? Optional.empty()
          : safeTarget(file, true);
    }

    @Override
    public Optional<String> statistics(String file) {
      return missing.contains(file) ? Optional.empty() : safeTarget(file, false);
    }
  }
}
