package dev.icetug.upgrader.probe;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.ScratchTables;
import dev.icetug.upgrader.engines.Feature;
import dev.icetug.upgrader.engines.ProbeCell;
import dev.icetug.upgrader.engines.ProbeCell.Verdict;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.data.Record;

/** Looks at what a writer has left, without asking the engine. */
final class WriterAudit {
  private final ScratchTables scratch;
  private final ProbeCase probe;
  private final ProbeTable table;
  private final RunContext context;
  private Map<String, String> lineage;

  /** Make it before the engine writes. */
  WriterAudit(ScratchTables scratch, ProbeCase probe, ProbeTable table, RunContext context) {
    this.scratch = scratch;
    this.probe = probe;
    this.table = table;
    this.context = context;
    this.lineage = lineageOf(table.rowsWithLineage());
  }

  /** One cell for the rules and the stored rows, and one for the lineage. */
  List<ProbeCell> after(String statement, boolean compacted) {
    ProbeCell.Topic stored =
        new ProbeCell.Topic(probe.feature(), probe.name() + ", as stored", /* writes= */ true);
    List<String> expected = probe.questions().get(0).answer();
    List<Record> rows;
    Optional<String> flaw;
    try {
      flaw = brokenRule();
      rows = flaw.isPresent() ? List.of() : table.rowsWithLineage();
    } catch (RuntimeException e) {
      if (IcetugException.diagnosed(e)
          .filter(known -> known.code().category() == ErrorCode.Category.FAILED)
          .isPresent()) {
        throw e;
      }
      flaw = Optional.of("Iceberg's library cannot read the table: " + IcetugException.reason(e));
      rows = List.of();
    }
    if (flaw.isPresent()) {
      return List.of(
          new ProbeCell(
              stored, compacted, Verdict.WRONG, statement, expected, List.of(), flaw.get()));
    }
    List<String> actual = rows.stream().map(this::answerOf).sorted().toList();
    return List.of(
        new ProbeCell(
            stored,
            compacted,
            actual.equals(expected) ? Verdict.WORKS : Verdict.WRONG,
            statement,
            expected,
            actual,
            ""),
        lineageCell(statement, compacted, rows));
  }

  private Optional<String> brokenRule() {
    CatalogEntry entry = scratch.entry(table.name());
    try (Storage storage = scratch.storageOf(entry)) {
      Checked check =
          new TableCheck(storage, context, VerifyOptions.Level.ROWS, VerifyOptions.Snapshots.ALL)
              .check(entry.pointer());
      if (check.outcome() == Verification.Outcome.NOT_VERIFIED) {
        throw new IcetugException(
            ErrorCode.STORAGE_FAILURE,
            entry.pointer(),
            "What the engine wrote cannot be checked. " + check.firstProblem().orElse(""),
            "Run the command again.");
      }
      return check.firstProblem();
    }
  }

  /** In the form of the case's own question. */
  private String answerOf(Record row) {
    if (probe.feature() != Feature.COLUMN_DEFAULTS) {
      return valuesOf(row);
    }
    Object currency = row.getField("currency");
    return row.get(0) + " | " + (currency == null ? "NULL" : "'" + currency + "'");
  }

  private static String valuesOf(Record row) {
    return "%s | '%s' | %s".formatted(row.get(0), row.get(1), row.get(2));
  }

  /** By each row's values. A row without an id is left out. */
  private static Map<String, String> lineageOf(List<Record> rows) {
    Map<String, String> lineage = new TreeMap<>();
    for (Record row : rows) {
      Object id = row.getField(MetadataColumns.ROW_ID.name());
      Object updated = row.getField(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.name());
      if (id != null && updated != null) {
        lineage.put(valuesOf(row), "id %s, updated in %s".formatted(id, updated));
      }
    }
    return lineage;
  }

  /** A row that is unchanged keeps its lineage, and every other has one. */
  private ProbeCell lineageCell(String statement, boolean compacted, List<Record> rows) {
    Map<String, String> now = lineageOf(rows);
    List<String> expected = new ArrayList<>();
    List<String> actual = new ArrayList<>();
    for (String row : rows.stream().map(WriterAudit::valuesOf).sorted().toList()) {
      expected.add(row + ": " + lineage.getOrDefault(row, now.getOrDefault(row, "any lineage")));
      actual.add(row + ": " + now.getOrDefault(row, "no lineage"));
    }
    lineage = now;
    return new ProbeCell(
        new ProbeCell.Topic(
            Feature.ROW_LINEAGE, "lineage after " + probe.name(), /* writes= */ true),
        compacted,
        actual.equals(expected) ? Verdict.WORKS : Verdict.WRONG,
        statement,
        expected,
        actual,
        "");
  }
}
