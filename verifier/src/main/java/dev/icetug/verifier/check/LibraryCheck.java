package dev.icetug.verifier.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataCodec;
import dev.icetug.core.table.ViewFile;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.TableDocument;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.view.ViewMetadataParser;
import org.jspecify.annotations.Nullable;

/**
 * Has Iceberg's own library load a metadata file, as the engines that are built on it would.
 * icetug's readers accept more, so that they can move whatever a writer has left.
 */
final class LibraryCheck {
  private static final String SNAPSHOT_LOG = "snapshot-log";

  /** Turns the text of a JSON value into the tree that the library is given. */
  private interface Trees extends Function<byte[], JsonNode> {}

  private final Storage storage;
  private final Findings findings;

  LibraryCheck(Storage storage, Findings findings) {
    this.storage = storage;
    this.findings = findings;
  }

  void table(TableDocument table) {
    check(table.file(), trees -> load(table, trees));
  }

  void view(ViewFile view) {
    check(
        view.file(),
        trees -> ViewMetadataParser.fromJson(view.file(), trees.apply(Json.bytes(view.json()))));
  }

  private void check(String file, Consumer<Trees> load) {
    Optional<String> objection = objection(load, LibraryCheck::asWritten);
    if (objection.isPresent()) {
      Optional<String> fault = objection(load, text -> inCommonForm(asWritten(text)));
      if (fault.isPresent()) {
        findings.target(FindingCode.METADATA_INVALID, file, fault.get());
        return;
      }
    }
    objection
        .or(() -> objectionToCodec(file))
        .ifPresent(reason -> findings.target(FindingCode.METADATA_NOT_PORTABLE, file, reason));
  }

  private static Optional<String> objection(Consumer<Trees> load, Trees trees) {
    try {
      load.accept(trees);
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(IcetugException.reason(e));
    }
  }

  private Optional<String> objectionToCodec(String file) {
    try (SeekableInput in = storage.open(file)) {
      return MetadataCodec.of(file, in).libraryObjection(file);
    } catch (IOException e) {
      throw storage.failure("read", file, e);
    }
  }

  private static JsonNode asWritten(byte[] text) {
    try {
      return JsonUtil.mapper().readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Replaces two forms that are sound and that the library lacks: a null in place of an absent
   * field, and a transform that names its columns in {@code source-ids}.
   */
  private static JsonNode inCommonForm(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.properties().removeIf(member -> member.getValue().isNull());
      JsonNode sources = object.path("source-ids");
      if (!object.has("source-id") && sources.isArray() && !sources.isEmpty()) {
        object.set("source-id", sources.get(0));
        if (sources.size() > 1) {
          object.put("transform", "void");
        }
      }
    }
    node.forEach(LibraryCheck::inCommonForm);
    return node;
  }

  /** The library never holds all of the snapshots, nor a tree of their log, at once. */
  private static void load(TableDocument table, Trees trees) {
    Map<String, @Nullable Object> small = new LinkedHashMap<>(table.root().values());
    List<?> log = small.get(SNAPSHOT_LOG) instanceof List<?> entries ? entries : List.of();
    if (!log.isEmpty()) {
      small.remove(SNAPSHOT_LOG);
    }
    ObjectNode root = (ObjectNode) trees.apply(Json.bytes(small));
    if (!log.isEmpty()) {
      root.set(SNAPSHOT_LOG, madeOnDemand(log, trees));
    }
    if (!table.snapshots().isEmpty()) {
      ArrayNode snapshots = root.putArray("snapshots");
      for (TableDocument.Snapshot snapshot : parseSnapshots(table, trees)) {
        snapshots.add(trees.apply(snapshot.json()));
      }
    }
    requireUsable(TableMetadataParser.fromJson(table.file(), root));
  }

  private static ArrayNode madeOnDemand(List<?> items, Trees trees) {
    return new ArrayNode(
        JsonNodeFactory.instance,
        new AbstractList<>() {
          @Override
          public JsonNode get(int index) {
            return trees.apply(Json.bytes(items.get(index)));
          }

          @Override
          public int size() {
            return items.size();
          }
        });
  }

  /**
   * Parses each snapshot by itself. Returns those that the library holds against the rest of the
   * file: the heads, and the one with the highest sequence number.
   */
  private static List<TableDocument.Snapshot> parseSnapshots(TableDocument table, Trees trees) {
    Set<Long> needed = new HashSet<>(List.of(table.currentSnapshotId()));
    table.refs().values().forEach(ref -> needed.add(ref.number("snapshot-id")));
    long highest = Long.MIN_VALUE;
    long withHighest = table.currentSnapshotId();
    for (TableDocument.Snapshot snapshot : table.snapshots().values()) {
      long sequence =
          SnapshotParser.fromJson(trees.apply(snapshot.json()).toString()).sequenceNumber();
      if (sequence > highest) {
        highest = sequence;
        withHighest = snapshot.id();
      }
    }
    needed.add(withHighest);
    return table.snapshots().values().stream().filter(each -> needed.contains(each.id())).toList();
  }

  /** The parser lets these faults pass, and the library fails on them when the table is used. */
  private static void requireUsable(TableMetadata loaded) {
    requireListed(loaded.spec(), "default-spec-id", loaded.defaultSpecId());
    requireListed(loaded.sortOrder(), "default-sort-order-id", loaded.defaultSortOrderId());

    String mapping = loaded.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    try {
      if (mapping != null) {
        NameMappingParser.fromJson(mapping);
      }
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "its property %s is no name mapping (%s)"
              .formatted(TableProperties.DEFAULT_NAME_MAPPING, IcetugException.reason(e)));
    }
  }

  private static void requireListed(@Nullable Object found, String key, long id) {
    if (found == null) {
      throw new IllegalArgumentException(
          "its %s is %d, and it lists none with that id".formatted(key, id));
    }
  }
}
