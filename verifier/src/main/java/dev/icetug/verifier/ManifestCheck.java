package dev.icetug.verifier;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.IcetugException;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.Finding.Side;
import dev.icetug.verifier.ManifestListCheck.Pair;
import dev.icetug.verifier.model.AvroValues;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestCursor;
import dev.icetug.verifier.model.ManifestCursor.Metric;
import dev.icetug.verifier.model.ManifestRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares two manifests entry by entry, after inheritance. */
final class ManifestCheck {
  private static final List<Metric> METRICS = List.of(Metric.values());

  private final Comparison comparison;
  private final Findings findings;
  private final FileCheck files;
  private final DeleteCheck deletes;

  ManifestCheck(Comparison comparison, FileCheck files, DeleteCheck deletes) {
    this.comparison = comparison;
    this.findings = comparison.findings();
    this.files = files;
    this.deletes = deletes;
  }

  /** With {@code verified}, the pair is read only for the data files that new deletes may name. */
  void compare(Pair pair, boolean verified) {
    ManifestRef was = pair.source();
    ManifestRef is = pair.target();
    if (!comparison.requireInTarget(is.path(), "a manifest")) {
      deletes.markIncomplete();
      return;
    }
    try (ManifestCursor target =
            comparison.fromTarget(is.path(), () -> comparison.target().entries(is)).orElse(null);
        ManifestCursor source =
            comparison
                .fromSource(was.path(), () -> comparison.source().entries(was))
                .orElse(null)) {
      if (source == null || target == null || !compareEntries(pair, source, target, verified)) {
        deletes.markIncomplete();
        return;
      }
      comparison.checkRecordedSize(
          was.path(),
          was.length(),
          source.length(),
          is.path(),
          is.length(),
          target.length(),
          "manifest_length");
      compareCounts(pair, source, target);
      compareLayout(is.path(), source, target);
    } catch (IcetugException e) {
      findings.unreadable(Side.TARGET, is.path(), e);
    }
  }

  /** Returns whether both manifests were read to their ends, and ended together. */
  private boolean compareEntries(
      Pair pair, ManifestCursor source, ManifestCursor target, boolean verified) {
    for (long count = 0; ; count++) {
      FileEntry is = target.next();
      FileEntry was;
      try {
        was = source.next();
      } catch (IcetugException e) {
        findings.unreadable(Side.SOURCE, pair.source().path(), e);
        return false;
      }
      if (was == null || is == null) {
        if (was != null || is != null) {
          findings.target(
              FindingCode.MANIFEST_DIFFERS,
              pair.target().path(),
              "the %s's manifest ends after %d entries, and the other goes on with %s"
                  .formatted(
                      was == null ? "source" : "target",
                      count,
                      requireNonNull(was == null ? is : was).path()));
        }
        return was == null && is == null;
      }
      if (!verified) {
        compareEntry(pair.target().path(), was, is);
        compareMetrics(is, source, target);
      }
      route(pair.target().path(), was, is, verified);
    }
  }

  private void compareEntry(String manifest, FileEntry was, FileEntry is) {
    String file = is.path();
    findings.compare(
        FindingCode.MANIFEST_DIFFERS,
        file,
        "its status",
        FileEntry.STATUS_NAMES.get(was.status()),
        FileEntry.STATUS_NAMES.get(is.status()));
    findings.compare(FindingCode.MANIFEST_DIFFERS, file, "its content", was.kind(), is.kind());
    findings.compare(
        FindingCode.MANIFEST_DIFFERS, file, "its snapshot_id", was.snapshotId(), is.snapshotId());
    findings.compare(
        FindingCode.MANIFEST_DIFFERS, file, "its record_count", was.records(), is.records());
    findings.compare(
        FindingCode.MANIFEST_DIFFERS,
        file,
        "its equality_ids",
        was.equalityIds(),
        is.equalityIds());
    findings.compare(
        FindingCode.SEQUENCE_NUMBER_DIFFERS,
        file,
        "its data sequence number",
        was.sequenceNumber(),
        is.sequenceNumber());
    findings.compare(
        FindingCode.SEQUENCE_NUMBER_DIFFERS,
        file,
        "its file sequence number",
        was.fileSequenceNumber(),
        is.fileSequenceNumber());
    findings.compare(
        FindingCode.ROW_ID_DIFFERS, file, "its first_row_id", was.firstRowId(), is.firstRowId());
    findings.compare(
        FindingCode.PARTITION_DIFFERS, file, "its partition spec", was.specId(), is.specId());
    findings.compare(
        FindingCode.PARTITION_DIFFERS, file, "its partition", was.partition(), is.partition());
    if (!was.kind().isRewritten()) {
      findings.compare(
          FindingCode.MANIFEST_DIFFERS, file, "its file_format", was.format(), is.format());
      findings.compare(
          FindingCode.MANIFEST_DIFFERS,
          file,
          "its split_offsets",
          was.splitOffsets(),
          is.splitOffsets());
    }
    if (was.encrypted() || is.encrypted()) {
      findings.target(FindingCode.UNSUPPORTED, manifest, "it lists encrypted files");
    }
  }

  private void compareMetrics(FileEntry is, ManifestCursor source, ManifestCursor target) {
    boolean rewritten = is.kind().isRewritten();
    if (!rewritten) {
      findings.compare(
          FindingCode.MANIFEST_DIFFERS,
          is.path(),
          "its sort_order_id",
          source.sortOrderId(),
          target.sortOrderId());
    }
    for (Metric metric : METRICS) {
      if (AvroValues.identicalMetrics(source.metric(metric), target.metric(metric))
          || (rewritten && metric == Metric.COLUMN_SIZES)) {
        continue;
      }
      Map<Integer, Object> before = AvroValues.metrics(source.metric(metric));
      Map<Integer, Object> after = AvroValues.metrics(target.metric(metric));
      for (int column : MetadataCheck.union(before.keySet(), after.keySet())) {
        // A rewritten delete file may have fewer metrics. Its path bounds are held against its
        // rows.
        if (!rewritten || (column != ManifestCursor.DELETE_PATH_ID && after.containsKey(column))) {
          findings.compare(
              FindingCode.METRICS_DIFFER,
              is.path(),
              "%s of column %d".formatted(metric.fieldName(), column),
              before.get(column),
              after.get(column));
        }
      }
    }
  }

  /**
   * A DELETED entry counts too: expiring its snapshot at the target deletes the file that it names.
   */
  private void route(String manifest, FileEntry was, FileEntry is, boolean verified) {
    boolean inside = comparison.territory().isTarget(is.path());
    if (!inside) {
      comparison.requireInTarget(
          is.path(), "a%s entry of %s".formatted(is.isLive() ? "n" : " DELETED", manifest));
    }
    if (is.referencedDataFile() != null) {
      comparison.requireNotSource(is.referencedDataFile(), "referenced_data_file of " + is.path());
    }
    if (!is.isLive() && inside && mayCollide(was, is)) {
      files.addRemoved(is.kind(), was.path(), is.path());
    }
    if (!was.isLive() || !is.isLive() || was.kind() != is.kind()) {
      return;
    }
    if (is.kind() == FileKind.DATA) {
      deletes.addDataFile(was.path(), is.path());
    }
    if (inside && !verified) {
      files.add(is.kind(), was.path(), was.size(), is.path(), is.size());
      if (is.kind().isRewritten()) {
        deletes.add(was, is);
      }
    }
  }

  private boolean mayCollide(FileEntry was, FileEntry is) {
    PrefixMap map = comparison.territory().map();
    return map.mappings().size() > 1 || !map.mapOrKeep(was.path()).equals(is.path());
  }

  /** Readers find fields by id, and some take the spec and the content from the header. */
  private void compareLayout(String manifest, ManifestCursor source, ManifestCursor target) {
    comparison.requireFieldIds(manifest, source.fieldsWithoutIds(), target.fieldsWithoutIds());
    for (String key : List.of("partition-spec-id", "content")) {
      source
          .header(key)
          .ifPresent(
              was ->
                  target
                      .header(key)
                      .or(() -> Optional.of(key.equals("content") ? "data" : "0"))
                      .ifPresent(
                          is ->
                              findings.compare(
                                  FindingCode.MANIFEST_DIFFERS,
                                  manifest,
                                  key + " in its header",
                                  was,
                                  is)));
    }
    for (String key : List.of("schema", "partition-spec")) {
      if (source.header(key).isPresent() && target.header(key).isEmpty()) {
        findings.target(FindingCode.MANIFEST_DIFFERS, manifest, "its header lacks " + key);
      }
    }
  }

  /** Readers skip a manifest whose list says that it has no live files. */
  private void compareCounts(Pair pair, ManifestCursor source, ManifestCursor target) {
    for (int i = 0; i < ManifestRef.COUNT_NAMES.size(); i++) {
      String name = ManifestRef.COUNT_NAMES.get(i);
      Long was = pair.source().counts().get(i);
      Long is = pair.target().counts().get(i);
      if (was != null && was != source.count(i)) {
        findings.sourceFlaw(
            pair.source().path(),
            "its %s is recorded as %d, and its entries give %d"
                .formatted(name, was, source.count(i)));
      }
      if (is != null && is != target.count(i) && !is.equals(was)) {
        findings.target(
            FindingCode.MANIFEST_DIFFERS,
            pair.target().path(),
            "its %s is recorded as %d, and its entries give %d"
                .formatted(name, is, target.count(i)));
      }
    }
  }
}
