package dev.icetug.verifier.rows;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableEntries;
import dev.icetug.verifier.rows.ScanTask.EqualityGroup;
import dev.icetug.verifier.spill.EntriesByKey;
import dev.icetug.verifier.spill.PackedEntries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The live deletes of one snapshot, by the data file or the partition that they apply to. */
final class DeleteIndex implements AutoCloseable {
  /** The key of the equality deletes of an unpartitioned spec, which apply to every partition. */
  private static final String EVERYWHERE = "";

  private final TableDocument document;
  private final UnaryOperator<String> pathKey;
  private final EntriesByKey positionsByDataFile = new EntriesByKey();
  private final EntriesByKey positionsByPartition = new EntriesByKey();
  private final Map<String, List<EqualityGroup>> equality = new HashMap<>();

  DeleteIndex(TableDocument document, UnaryOperator<String> pathKey) {
    this.document = document;
    this.pathKey = pathKey;
  }

  void read(TableEntries table, List<ManifestRef> manifests) {
    Map<String, List<FileEntry>> equalityFiles = new HashMap<>();
    for (ManifestRef manifest : manifests) {
      table.forEachEntry(
          manifest,
          entry -> {
            if (entry.isLive()) {
              add(entry, equalityFiles);
            }
          });
    }
    equalityFiles.forEach((partition, files) -> equality.put(partition, group(files)));
  }

  private void add(FileEntry delete, Map<String, List<FileEntry>> equalityFiles) {
    if (delete.kind() == FileKind.EQUALITY_DELETES) {
      boolean global =
          document.specs().getOrDefault(delete.specId(), List.of()).stream()
              .allMatch(field -> field.transform().equals("void"));
      equalityFiles
          .computeIfAbsent(
              global ? EVERYWHERE : PackedEntries.partitionKey(delete), unused -> new ArrayList<>())
          .add(delete);
    } else if (delete.scope().isPresent()) {
      positionsByDataFile.add(pathKey.apply(delete.scope().get()), delete);
    } else {
      positionsByPartition.add(PackedEntries.partitionKey(delete), delete);
    }
  }

  private static List<EqualityGroup> group(List<FileEntry> files) {
    Map<List<Integer>, List<FileEntry>> byColumns =
        files.stream()
            .collect(
                Collectors.groupingBy(
                    file -> file.equalityIds().stream().sorted().toList(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    List<EqualityGroup> groups = new ArrayList<>();
    byColumns.forEach(
        (columns, members) -> {
          HashStream128 id = Hashing.xxh3_128().hashStream().putString(columns.toString());
          members.forEach(file -> id.putString(file.path()).putLong(file.dataSequence()));
          groups.add(EqualityGroup.of(id.get().toString(), members));
        });
    return groups;
  }

  List<FileEntry> positionDeletes(FileEntry data) {
    List<FileEntry> deletes = new ArrayList<>(positionsByDataFile.get(pathKey.apply(data.path())));
    deletes.addAll(positionsByPartition.get(PackedEntries.partitionKey(data)));
    deletes.removeIf(delete -> delete.dataSequence() < data.dataSequence());
    // A vector holds all earlier position deletes of its file, and readers look no further.
    List<FileEntry> vectors =
        deletes.stream().filter(delete -> delete.kind() == FileKind.DELETION_VECTORS).toList();
    return vectors.isEmpty() ? deletes : vectors;
  }

  List<EqualityGroup> equalityDeletes(FileEntry data) {
    return Stream.of(PackedEntries.partitionKey(data), EVERYWHERE)
        .flatMap(key -> equality.getOrDefault(key, List.of()).stream())
        .filter(group -> group.newestSequence() > data.dataSequence())
        .toList();
  }

  @Override
  public void close() {
    positionsByDataFile.close();
    positionsByPartition.close();
  }
}
