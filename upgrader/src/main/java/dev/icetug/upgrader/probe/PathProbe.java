package dev.icetug.upgrader.probe;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.migrator.catalog.ScratchTables;
import dev.icetug.upgrader.engines.ProbeCell;
import dev.icetug.upgrader.engines.ProbeCell.Verdict;
import dev.icetug.upgrader.probe.ProbeCase.Question;
import dev.icetug.upgrader.sql.Dialect;
import dev.icetug.upgrader.sql.Endpoint;
import dev.icetug.upgrader.sql.Engine;
import dev.icetug.upgrader.sql.EngineFailure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs the cases on one access path that is connected. */
record PathProbe(Engine engine, ScratchTables scratch, ProbeTables tables, RunContext context) {
  private static final String COMPACT = "compact";

  /** Why the engine cannot be judged, if it does not even read format 2 through this catalog. */
  Optional<String> setupProblem() {
    ProbeCase control = RowCases.UPGRADED;
    ProbeCell cell =
        ask(
            control,
            tables.toRead(control, 2, /* compacted= */ false),
            control.questions().get(0),
            /* compacted= */ false);
    return cell.verdict() == Verdict.WORKS
        ? Optional.empty()
        : Optional.of(
            "It does not read a format 2 table either, so check its catalog and rights. "
                + (cell.reason().isEmpty() ? cell.describe() : cell.reason()));
  }

  /**
   * An engine that refuses the format itself is asked nothing more, since each refusal may take it
   * minutes of retries.
   */
  List<ProbeCell> run(List<ProbeCase> cases) {
    ProbeCase plain = RowCases.UPGRADED;
    ProbeCell first =
        ask(
            plain,
            tables.toRead(plain, 3, /* compacted= */ false),
            plain.questions().get(0),
            /* compacted= */ false);
    List<ProbeCell> cells = new ArrayList<>();
    for (ProbeCase probe : cases) {
      context.cancellation().check();
      context
          .progress()
          .begin(
              "Probing %s with %s".formatted(engine.endpoint().path().name(), probe.name()),
              Progress.UNKNOWN,
              Progress.UNKNOWN);
      if (first.verdict() != Verdict.REFUSES) {
        cells.addAll(run(probe));
      } else if (probe.equals(plain)) {
        cells.add(first);
      } else {
        cells.addAll(notTried(engine.endpoint(), probe, "It refuses format 3 itself"));
      }
    }
    return cells;
  }

  private List<ProbeCell> run(ProbeCase probe) {
    List<ProbeCell> cells;
    try {
      cells = runIn(probe, 3);
    } catch (RuntimeException e) {
      context.cancellation().check();
      return notTried(
          engine.endpoint(),
          probe,
          "The catalog or the store could not hold this table. " + IcetugException.reason(e));
    }
    if (!probe.existsInFormat2()
        || cells.stream().noneMatch(cell -> cell.verdict() == Verdict.REFUSES)) {
      return cells;
    }
    Set<String> failsAnyway = new HashSet<>();
    runIn(probe, 2).stream()
        .filter(cell -> cell.verdict() != Verdict.WORKS)
        .forEach(cell -> failsAnyway.add(placeOf(cell)));
    return cells.stream()
        .map(
            cell ->
                cell.verdict() == Verdict.REFUSES && failsAnyway.contains(placeOf(cell))
                    ? new ProbeCell(
                        cell.topic(),
                        cell.compacted(),
                        Verdict.NOT_TRIED,
                        cell.statement(),
                        cell.expected(),
                        List.of(),
                        "It fails in format 2 as well. " + cell.reason())
                    : cell)
        .toList();
  }

  private static String placeOf(ProbeCell cell) {
    return cell.topic().name() + cell.compacted() + cell.expected();
  }

  /** The cells of a case that could not be begun. */
  static List<ProbeCell> notTried(Endpoint endpoint, ProbeCase probe, String reason) {
    List<ProbeCell> cells = new ArrayList<>();
    for (boolean compacted : List.of(false, true)) {
      for (Question question : probe.questions()) {
        String statement =
            endpoint.dialect().statement(question.key(), question.values()).orElse("");
        cells.add(
            new ProbeCell(
                probe.topic(),
                compacted,
                Verdict.NOT_TRIED,
                statement,
                question.answer(),
                List.of(),
                reason));
      }
    }
    return cells;
  }

  private List<ProbeCell> runIn(ProbeCase probe, int format) {
    if (probe.isWriting()) {
      return write(probe, format);
    }
    List<ProbeCell> cells = new ArrayList<>();
    for (boolean compacted : List.of(false, true)) {
      for (Question question : probe.questions()) {
        cells.add(ask(probe, tables.toRead(probe, format, compacted), question, compacted));
      }
    }
    return cells;
  }

  /** The engine makes its changes, and then compacts the table itself. */
  private List<ProbeCell> write(ProbeCase probe, int format) {
    ProbeTable table = tables.fresh(probe, format);
    WriterAudit audit = new WriterAudit(scratch, probe, table, context);
    List<ProbeCell> cells = new ArrayList<>();
    for (boolean compacted : List.of(false, true)) {
      List<String> sent = new ArrayList<>();
      for (String key : compacted ? List.of(COMPACT) : probe.writes()) {
        ProbeCell attempt =
            ask(
                probe,
                table,
                new Question(key, Map.of(), probe.questions().get(0).answer()),
                compacted);
        if (attempt.verdict() == Verdict.REFUSES || attempt.verdict() == Verdict.NOT_TRIED) {
          cells.add(attempt);
          return cells;
        }
        sent.add(attempt.statement());
      }
      probe.questions().forEach(question -> cells.add(ask(probe, table, question, compacted)));
      if (format == 3) {
        cells.addAll(audit.after(String.join("; ", sent), compacted));
      }
      if (cells.stream()
          .anyMatch(cell -> cell.verdict() == Verdict.WRONG && !cell.reason().isEmpty())) {
        break;
      }
    }
    return cells;
  }

  private ProbeCell ask(ProbeCase probe, ProbeTable table, Question question, boolean compacted) {
    Dialect dialect = engine.endpoint().dialect();
    String sql =
        dialect
            .statement(
                question.key(), ProbeTables.valuesFor(engine.endpoint(), table, question.values()))
            .orElse(null);
    if (sql == null) {
      return new ProbeCell(
          probe.topic(),
          compacted,
          Verdict.NOT_TRIED,
          "",
          question.answer(),
          List.of(),
          "The dialect %s has no statement %s".formatted(dialect.name(), question.key()));
    }
    try {
      List<String> actual = engine.answer(sql);
      return new ProbeCell(
          probe.topic(),
          compacted,
          actual.equals(question.answer()) ? Verdict.WORKS : Verdict.WRONG,
          sql,
          question.answer(),
          actual,
          "");
    } catch (EngineFailure e) {
      return new ProbeCell(
          probe.topic(),
          compacted,
          e.isRefusal() ? Verdict.REFUSES : Verdict.NOT_TRIED,
          sql,
          question.answer(),
          List.of(),
          e.reason());
    }
  }
}
