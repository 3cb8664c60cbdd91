package dev.icetug.verifier.compare;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.core.Secrets;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.location.Locations;
import dev.icetug.core.table.GcGuard;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableVersion;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.core.table.WriteProperties;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableDocument.Snapshot;
import dev.icetug.verifier.model.ValueFormatter;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares what two metadata files mean, and finds the snapshots that they have in common. */
public final class MetadataCheck {
  private static final int SHOWN_IDS = 5;
  private static final Set<String> DEFINED_KEYS =
      Set.of(
          "format-version",
          "table-uuid",
          "location",
          "last-sequence-number",
          "last-updated-ms",
          "last-column-id",
          "schema",
          "schemas",
          "current-schema-id",
          "partition-spec",
          "partition-specs",
          "default-spec-id",
          "last-partition-id",
          "properties",
          "current-snapshot-id",
          "snapshots",
          "snapshot-log",
          "metadata-log",
          "sort-orders",
          "default-sort-order-id",
          "refs",
          "statistics",
          "partition-statistics",
          "next-row-id",
          "encryption-keys");

  private final VerifyContext comparison;
  private final Findings findings;
  private final TableDocument source;
  private final TableDocument target;
  private final String file;

  public MetadataCheck(VerifyContext comparison) {
    this.comparison = comparison;
    this.findings = comparison.findings();
    this.source = comparison.source().document();
    this.target = comparison.target().document();
    this.file = target.file();
  }

  /** Returns whether the two are one version of the table, so that all else must be equal too. */
  public boolean run() {
    checkLocation();
    target.properties().forEach(this::checkPropertyLocation);
    common()
        .forEach(
            snapshot ->
                compareSnapshot(snapshot, requireNonNull(target.snapshots().get(snapshot.id()))));
    if (comparison.options().mode().isLogical()) {
      compareProperties();
      compareUndefinedKeys();
    }
    if (comparison.options().mode() != VerifyOptions.ComparisonMode.SAME
        || reportBehind()
        || reportAhead()) {
      return false;
    }
    List<Long> lacking = lacking();
    if (!lacking.isEmpty()) {
      findings.target(FindingCode.SNAPSHOT_MISSING, file, "it lacks " + describe(lacking));
    }
    compareDefinitions();
    compareRefs();
    compareProperties();
    return true;
  }

  /** The location must be the mapped one, because new writes and orphan cleanup use it. */
  private void checkLocation() {
    if (!comparison.requireInTarget(target.location(), "the table's location")
        || comparison.scope().isTarget(source.location())) {
      return;
    }
    LocationNormalizer names = comparison.target().storage().normalizer();
    Optional<String> mapped = comparison.scope().map().map(source.location());
    if (mapped.isPresent() && !names.isSameFolder(mapped.get(), target.location())) {
      findings.target(
          FindingCode.METADATA_DIFFERS,
          file,
          "its location is %s, and the source's maps to %s"
              .formatted(target.location(), mapped.get()));
    }
  }

  /** The source's snapshots that the target has too. */
  public List<Snapshot> common() {
    return source.snapshots().values().stream()
        .filter(snapshot -> target.snapshots().containsKey(snapshot.id()))
        .toList();
  }

  List<Long> lacking() {
    return source.snapshots().keySet().stream()
        .filter(id -> !target.snapshots().containsKey(id))
        .filter(
            id ->
                !comparison.options().equivalence().currentSnapshotOnly()
                    || id == source.currentSnapshotId())
        .toList();
  }

  private boolean reportBehind() {
    List<Long> log = List.copyOf(source.metadataLog().values());
    long written = target.lastUpdatedMillis();
    int version = log.lastIndexOf(written);
    if (written == source.lastUpdatedMillis() || (version < 0 && !isBeforeSourceLog())) {
      return false;
    }
    String commits =
        version < 0
            ? "more than " + Quantities.count(log.size(), "commit")
            : Quantities.count(log.size() - version, "commit");
    findings.target(
        FindingCode.TARGET_BEHIND,
        file,
        "it is %s behind the source%s"
            .formatted(commits, lacking().isEmpty() ? "" : ", and lacks " + describe(lacking())));
    return true;
  }

  /** Whether the target lacks snapshots, and is older than all that the source's log has. */
  private boolean isBeforeSourceLog() {
    TableVersion now = source.version();
    TableVersion oldest =
        now.log().entrySet().stream()
            .findFirst()
            .map(entry -> TableVersion.named(entry.getKey(), now.uuid(), entry.getValue()))
            .orElse(now);
    return !lacking().isEmpty()
        && !new VersionOrder(comparison.target().storage()).isLater(target.version(), oldest);
  }

  private boolean reportAhead() {
    List<Long> extra =
        target.snapshots().keySet().stream()
            .filter(id -> !source.snapshots().containsKey(id))
            .toList();
    if (!extra.isEmpty()) {
      findings.target(
          FindingCode.TARGET_AHEAD,
          file,
          "it has %s that the source does not%s"
              .formatted(
                  describe(extra),
                  lacking().isEmpty() ? "" : ", and lacks " + describe(lacking())));
    }
    return !extra.isEmpty();
  }

  static String describe(List<Long> ids) {
    return "%s (%s%s)"
        .formatted(
            Quantities.count(ids.size(), "snapshot"),
            ids.stream().limit(SHOWN_IDS).map(String::valueOf).collect(Collectors.joining(", ")),
            ids.size() > SHOWN_IDS ? ", ..." : "");
  }

  private void compareDefinitions() {
    for (String key :
        List.of(
            "format-version",
            "last-column-id",
            "last-sequence-number",
            "default-spec-id",
            "default-sort-order-id")) {
      findings.compare(
          FindingCode.METADATA_DIFFERS, file, key, number(source, key), number(target, key));
    }
    findings.compare(
        FindingCode.METADATA_DIFFERS,
        file,
        "last-partition-id",
        lastPartitionId(source),
        lastPartitionId(target));
    findings.compare(
        FindingCode.ROW_ID_DIFFERS,
        file,
        "next-row-id",
        number(source, "next-row-id"),
        number(target, "next-row-id"));
    findings.compare(
        FindingCode.METADATA_DIFFERS,
        file,
        "current-schema-id",
        source.currentSchemaId(),
        target.currentSchemaId());
    for (long id : union(source.schemas().keySet(), target.schemas().keySet())) {
      SchemaDifference.between(source.schemas().get(id), target.schemas().get(id))
          .ifPresent(
              difference ->
                  findings.target(
                      FindingCode.METADATA_DIFFERS,
                      file,
                      "schema %d differs: %s".formatted(id, difference)));
    }
    for (int id : union(source.specs().keySet(), target.specs().keySet())) {
      findings.compare(
          FindingCode.METADATA_DIFFERS,
          file,
          "partition spec " + id,
          source.specs().get(id),
          target.specs().get(id));
    }
    findings.compare(
        FindingCode.METADATA_DIFFERS, file, "sort-orders", sortOrders(source), sortOrders(target));
    if (!comparison.options().equivalence().currentSnapshotOnly() && lacking().isEmpty()) {
      findings.compare(
          FindingCode.METADATA_DIFFERS,
          file,
          "snapshot-log",
          snapshotLog(source),
          snapshotLog(target));
    }
    compareUndefinedKeys();
  }

  private void compareUndefinedKeys() {
    union(source.root().values().keySet(), target.root().values().keySet()).stream()
        .filter(key -> !DEFINED_KEYS.contains(key))
        .forEach(
            key ->
                findings.compare(
                    FindingCode.EXTRA_METADATA,
                    file,
                    key,
                    source.root().values().get(key),
                    target.root().values().get(key)));
  }

  private static Object number(TableDocument table, String key) {
    return Objects.requireNonNullElse(table.root().values().get(key), new Json.Digits("0"));
  }

  private static Object lastPartitionId(TableDocument table) {
    int highest =
        table.specs().values().stream()
            .flatMap(List::stream)
            .mapToInt(TableDocument.SpecField::id)
            .max()
            .orElse(999);
    return Objects.requireNonNullElse(
        table.root().values().get("last-partition-id"), new Json.Digits(Integer.toString(highest)));
  }

  /** The unsorted order exists whether or not it is written. */
  private static Set<Object> sortOrders(TableDocument table) {
    return table.root().objects("sort-orders").stream()
        .filter(order -> !order.objects("fields").isEmpty())
        .map(JsonObject::values)
        .collect(Collectors.toSet());
  }

  private static List<?> snapshotLog(TableDocument table) {
    return table.root().objects("snapshot-log").stream().map(JsonObject::values).toList();
  }

  private void compareRefs() {
    findings.compare(
        FindingCode.REF_DIFFERS,
        file,
        "current-snapshot-id",
        source.currentSnapshotId(),
        target.currentSnapshotId());
    for (String name : union(source.refs().keySet(), target.refs().keySet())) {
      boolean dropped = !name.equals("main") && !target.refs().containsKey(name);
      if (!(dropped && comparison.options().equivalence().currentSnapshotOnly())) {
        findings.compare(
            FindingCode.REF_DIFFERS,
            file,
            "the ref " + name,
            present(source.refs().get(name)),
            present(target.refs().get(name)));
      }
    }
  }

  private static @Nullable Map<String, Object> present(@Nullable JsonObject json) {
    if (json == null) {
      return null;
    }
    Map<String, Object> values = new TreeMap<>();
    json.values().forEach((key, value) -> values.compute(key, (unused, old) -> value));
    return values;
  }

  private void checkPropertyLocation(String key, String value) {
    if (MetadataFiles.PATH_PROPERTIES.contains(key)
        || (!comparison.scope().isInPlace()
            && WriteProperties.moved(target.properties(), comparison.scope().map())
                .containsKey(key))) {
      comparison.requireInTarget(value, "the property " + key);
    } else if (!comparison.scope().isInPlace()
        && !comparison.scope().isTarget(value)
        && comparison.scope().map().isMentionedIn(value)) {
      findings.target(
          FindingCode.PROPERTY_NAMES_SOURCE,
          file,
          "the property %s mentions the source".formatted(key));
    }
  }

  private void compareProperties() {
    Map<String, String> before = GcGuard.removed(source.properties());
    Map<String, String> after = GcGuard.removed(target.properties());
    for (String key : union(before.keySet(), after.keySet())) {
      String original = before.get(key);
      String copy = after.get(key);
      if (original != null && copy != null && isSameOrMoved(original, copy)) {
        continue;
      }
      boolean harmless =
          comparison.options().mode().isLogical()
              || (original == null
                  && !key.equals("schema.name-mapping.default")
                  && !key.equals("write.location-provider.impl"));
      boolean secret = Secrets.isSecretKey(key);
      findings.target(
          harmless ? FindingCode.EXTRA_METADATA : FindingCode.PROPERTY_DIFFERS,
          file,
          "the property %s %s"
              .formatted(
                  key,
                  secret
                      ? "differs"
                      : "is %s at the source and %s at the target"
                          .formatted(ValueFormatter.value(original), ValueFormatter.value(copy))));
    }
  }

  private boolean isSameOrMoved(String original, String copy) {
    return original.equals(copy)
        || Locations.trim(comparison.scope().map().mapOrKeep(original))
            .equals(Locations.trim(copy));
  }

  private void compareSnapshot(Snapshot original, Snapshot copy) {
    JsonObject before = original.fields();
    JsonObject after = copy.fields();
    String name = " of snapshot " + original.id();
    for (String key : union(before.values().keySet(), after.values().keySet())) {
      Object one = before.values().get(key);
      Object other = after.values().get(key);
      switch (key) {
        case "manifest-list", "manifests" -> {}
        case "summary" ->
            compareSummary(
                name,
                CarriedMarks.expectedSummary(comparison, original, copy),
                after.object(key).values());
        case "sequence-number" ->
            findings.compare(
                FindingCode.SEQUENCE_NUMBER_DIFFERS,
                file,
                key + name,
                before.findNumber(key).orElse(0L),
                after.findNumber(key).orElse(0L));
        case "first-row-id", "added-rows" ->
            findings.compare(FindingCode.ROW_ID_DIFFERS, file, key + name, one, other);
        case "parent-snapshot-id" -> {
          if (other != null || !comparison.options().equivalence().currentSnapshotOnly()) {
            findings.compare(FindingCode.METADATA_DIFFERS, file, key + name, one, other);
          }
        }
        case "timestamp-ms", "schema-id" ->
            findings.compare(FindingCode.METADATA_DIFFERS, file, key + name, one, other);
        default -> findings.compare(FindingCode.EXTRA_METADATA, file, key + name, one, other);
      }
    }
  }

  /**
   * Sizes are left out: rewritten delete files change them, and a tool may or may not follow suit.
   */
  private void compareSummary(
      String name, Map<String, @Nullable Object> before, Map<String, @Nullable Object> after) {
    if (before.equals(after)) {
      return;
    }
    for (String key : union(before.keySet(), after.keySet())) {
      boolean moved =
          before.get(key) instanceof String original
              && after.get(key) instanceof String copy
              && isSameOrMoved(original, copy);
      if (isFilledIn(key, before.get(key), after.get(key))) {
        findings.target(
            FindingCode.EXTRA_METADATA,
            file,
            "snapshots that had no operation have \"overwrite\", as Iceberg's library always read"
                + " them");
      } else if (!moved && !key.endsWith("-files-size") && !key.startsWith("partitions.")) {
        findings.compare(
            FindingCode.METADATA_DIFFERS,
            file,
            key + " in the summary" + name,
            before.get(key),
            after.get(key));
      }
    }
  }

  /** Any commit by Iceberg's library writes an operation into a summary that lacks one. */
  private boolean isFilledIn(String key, @Nullable Object original, @Nullable Object copy) {
    return comparison.options().mode().isLogical()
        && key.equals("operation")
        && original == null
        && "overwrite".equals(copy);
  }

  public static <T extends Comparable<T>> SortedSet<T> union(Set<T> one, Set<T> other) {
    SortedSet<T> all = new TreeSet<>(one);
    all.addAll(other);
    return all;
  }
}
