package dev.icetug.upgrader.workload;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.core.Quantities;
import dev.icetug.upgrader.sql.Dialect;
import dev.icetug.upgrader.sql.Engine;
import dev.icetug.upgrader.sql.EngineFailure;
import dev.icetug.verifier.rows.RowDigest;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.catalog.TableIdentifier;

/** The runs of one statement on one access path. */
final class StatementTrial {
  private final Engine engine;
  private final WorkloadStatement statement;
  private final ScratchCopies copies;
  private final Map<Form, List<Double>> times = new EnumMap<>(Form.class);
  private final Map<Form, Set<RowDigest>> results = new EnumMap<>(Form.class);
  private Optional<String> failure = Optional.empty();

  StatementTrial(Engine engine, WorkloadStatement statement, ScratchCopies copies) {
    this.engine = engine;
    this.statement = statement;
    this.copies = copies;
  }

  /** Runs it once more, unless it has failed. The result of a write is the table that it leaves. */
  void run(Form form) {
    if (failure.isPresent()) {
      return;
    }
    boolean writes = statement.kind() == WorkloadStatement.Kind.WRITE;
    TableIdentifier table = writes ? copies.toWrite(form) : copies.toRead(form);
    try {
      AtomicReference<RowDigest> rows = new AtomicReference<>(RowDigest.EMPTY);
      String sql = Dialect.fill(statement.sql(), engine.endpoint().namesOf(table));
      long began = System.nanoTime();
      engine.run(sql, row -> rows.accumulateAndGet(digestOf(row), RowDigest::plus));
      double millis = (System.nanoTime() - began) / 1e6;
      if (!writes || !times.containsKey(form)) {
        RowDigest result = writes ? copies.rowsOf(table) : Objects.requireNonNull(rows.get());
        results
            .computeIfAbsent(form, unused -> new HashSet<>())
            .add(new RowDigest(result.rows(), result.values(), RowDigest.EMPTY.lineage()));
      }
      times.computeIfAbsent(form, unused -> new ArrayList<>()).add(millis);
    } catch (EngineFailure e) {
      failure =
          Optional.of(
              "%s failed on the %s copy. %s".formatted(statement.name(), form.label(), e.reason()));
    } finally {
      if (writes) {
        copies.remove(table);
      }
    }
  }

  /** A sum of these is the same for the same rows in any order. */
  private static RowDigest digestOf(String row) {
    HashValue128 hash = Hashing.xxh3_128().hashCharsTo128Bits(row);
    return new RowDigest(
        1,
        new RowDigest.Sum(hash.getMostSignificantBits(), hash.getLeastSignificantBits()),
        RowDigest.EMPTY.lineage());
  }

  Optional<String> failure() {
    return failure;
  }

  /** Call it, like {@link #measured}, only if no run has failed. */
  Optional<String> difference() {
    Set<RowDigest> original = Objects.requireNonNull(results.get(Form.ORIGINAL));
    if (original.size() > 1) {
      return Optional.of(
          "%s gives other rows from run to run in the original format, so it cannot be compared"
              .formatted(statement.name()));
    }
    for (Map.Entry<Form, Set<RowDigest>> ofForm : results.entrySet()) {
      for (RowDigest result : ofForm.getValue()) {
        if (!original.contains(result)) {
          return Optional.of(
              "%s gives other rows on the %s copy: %s, against %s in the original format"
                  .formatted(
                      statement.name(),
                      ofForm.getKey().label(),
                      Quantities.count(result.rows(), "row"),
                      Quantities.number(original.iterator().next().rows())));
        }
      }
    }
    return Optional.empty();
  }

  WorkloadReport.Measured measured() {
    Map<Form, Timing> timings = new EnumMap<>(Form.class);
    times.forEach(
        (form, all) ->
            timings.put(form, new Timing(all.get(0), List.copyOf(all.subList(1, all.size())))));
    return new WorkloadReport.Measured(
        engine.endpoint().path().name(), statement, timings, difference().isEmpty());
  }
}
