package dev.icetug.upgrader.probe;

import dev.icetug.migrator.catalog.ScratchTables;
import dev.icetug.upgrader.engines.AccessPath;
import dev.icetug.upgrader.sql.Endpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes the tables of the cases. Those that are only read are made once, for all access paths. */
final class ProbeTables {
  private record Key(String name, int format, boolean compacted) {}

  private final ScratchTables scratch;
  private final Map<Key, ProbeTable> shared = new HashMap<>();

  ProbeTables(ScratchTables scratch) {
    this.scratch = scratch;
  }

  static List<ProbeCase> casesFor(AccessPath path) {
    return Stream.concat(RowCases.all().stream(), TypeCases.all().stream())
        .filter(each -> path.writes() || !each.isWriting())
        .toList();
  }

  /** The compacted table is another one, since an engine may have cached the first. */
  ProbeTable toRead(ProbeCase probe, int format, boolean compacted) {
    return shared.computeIfAbsent(
        new Key(probe.name(), format, compacted),
        key -> {
          ProbeTable table = fresh(probe, format);
          return compacted ? table.compact() : table;
        });
  }

  ProbeTable fresh(ProbeCase probe, int format) {
    ProbeTable table = new ProbeTable(scratch, probe.feature().label(), format);
    probe.fill().accept(table);
    return table;
  }

  /** The values of a statement's variables. {@code ${snapshot}} is the table's first. */
  static Map<String, String> valuesFor(
      Endpoint endpoint, ProbeTable table, Map<String, String> more) {
    Map<String, String> values = new HashMap<>(endpoint.namesOf(table.name()));
    values.put("snapshot", Long.toString(table.table().history().get(0).snapshotId()));
    values.putAll(more);
    return values;
  }
}
