package dev.icetug.verifier.rows;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.core.Parallel;
import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestCursor;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableFiles;
import dev.icetug.verifier.rows.ScanTask.EqualityGroup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches the deletes of a snapshot to its data files, by the rules of the specification. */
public final class ScanPlan {
  private record Partition(int specId, List<@Nullable Object> values) {}

  private static final Partition EVERYWHERE = new Partition(-1, List.of());

  private final TableFiles table;
  private final UnaryOperator<String> pathKey;
  private final long snapshotId;
  private final long schemaId;
  private final List<ManifestRef> dataManifests;
  private final Map<String, List<FileEntry>> byDataFile = new HashMap<>();
  private final Map<Partition, List<FileEntry>> byPartition = new HashMap<>();
  private final Map<Partition, List<EqualityGroup>> equality = new HashMap<>();

  /** A delete applies to a data file when {@code pathKey} gives the same for both paths. */
  public ScanPlan(
      TableFiles table, TableDocument.Snapshot snapshot, UnaryOperator<String> pathKey) {
    this.table = table;
    this.pathKey = pathKey;
    this.snapshotId = snapshot.id();
    this.schemaId = table.document().schemaIdOf(snapshot);
    List<ManifestRef> manifests = table.manifests(snapshot);
    this.dataManifests = manifests.stream().filter(manifest -> !manifest.deletes()).toList();
    Map<Partition, List<FileEntry>> equalityFiles = new HashMap<>();
    manifests.stream()
        .filter(ManifestRef::deletes)
        .forEach(
            manifest ->
                table.forEachEntry(
                    manifest,
                    entry -> {
                      if (entry.isLive()) {
                        listFor(entry, equalityFiles).add(entry);
                      }
                    }));
    equalityFiles.forEach((partition, files) -> equality.put(partition, group(files)));
  }

  long schemaId() {
    return schemaId;
  }

  private List<FileEntry> listFor(FileEntry delete, Map<Partition, List<FileEntry>> equalityFiles) {
    Partition partition = new Partition(delete.specId(), delete.partition());
    if (delete.kind() == FileKind.EQUALITY_DELETES) {
      boolean global =
          table.document().specs().getOrDefault(delete.specId(), List.of()).stream()
              .allMatch(field -> field.transform().equals("void"));
      return equalityFiles.computeIfAbsent(
          global ? EVERYWHERE : partition, unused -> new ArrayList<>());
    }
    return delete
        .scope()
        .map(path -> byDataFile.computeIfAbsent(pathKey.apply(path), unused -> new ArrayList<>(1)))
        .orElseGet(() -> byPartition.computeIfAbsent(partition, unused -> new ArrayList<>()));
  }

  private static List<EqualityGroup> group(List<FileEntry> files) {
    Map<List<Integer>, List<FileEntry>> byColumns =
        files.stream()
            .collect(
                Collectors.groupingBy(
                    file -> file.equalityIds().stream().sorted().toList(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return byColumns.entrySet().stream()
        .map(
            group -> {
              HashStream128 id =
                  Hashing.xxh3_128().hashStream().putString(group.getKey().toString());
              group
                  .getValue()
                  .forEach(file -> id.putString(file.path()).putLong(file.dataSequence()));
              return new EqualityGroup(
                  id.get().toString(),
                  group.getKey(),
                  group.getValue(),
                  group.getValue().stream().mapToLong(FileEntry::dataSequence).max().orElse(0));
            })
        .toList();
  }

  /** Runs the action on every task in parallel, streaming the data manifests. */
  public void forEach(Parallel parallel, Consumer<ScanTask> action) {
    parallel.forEach(
        dataManifests,
        manifest -> {
          try (ManifestCursor cursor = table.entries(manifest)) {
            AtomicLong ordinal = new AtomicLong();
            Stream<ScanTask> tasks =
                Stream.generate(cursor::next)
                    .takeWhile(Objects::nonNull)
                    .filter(entry -> entry.isLive() && entry.kind() == FileKind.DATA)
                    .map(entry -> task(entry, ordinal.getAndIncrement()));
            parallel.forEachOnce(tasks.iterator(), action);
          }
        });
  }

  private ScanTask task(FileEntry data, long ordinal) {
    Partition partition = new Partition(data.specId(), data.partition());
    List<FileEntry> positions =
        Stream.concat(
                byDataFile.getOrDefault(pathKey.apply(data.path()), List.of()).stream(),
                byPartition.getOrDefault(partition, List.of()).stream())
            .filter(delete -> delete.dataSequence() >= data.dataSequence())
            .toList();
    // A vector holds all earlier position deletes of its file, and readers look no further.
    List<FileEntry> vectors =
        positions.stream().filter(delete -> delete.kind() == FileKind.DELETION_VECTORS).toList();
    List<EqualityGroup> groups =
        Stream.of(partition, EVERYWHERE)
            .flatMap(key -> equality.getOrDefault(key, List.of()).stream())
            .filter(group -> group.newestSequence() > data.dataSequence())
            .toList();
    return new ScanTask(
        snapshotId, schemaId, data, ordinal, vectors.isEmpty() ? positions : vectors, groups);
  }
}
