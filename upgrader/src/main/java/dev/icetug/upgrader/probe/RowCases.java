package dev.icetug.upgrader.probe;

import static dev.icetug.upgrader.probe.ProbeCase.reading;

import dev.icetug.upgrader.engines.Feature;
import dev.icetug.upgrader.probe.ProbeCase.Question;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** The probes of the format, of deletes, of changes and of lineage. */
final class RowCases {
  private static final int MANY = 1000;

  /**
   * An engine that fails this in format 2 is set up wrongly, and has shown nothing about format 3.
   */
  static final ProbeCase UPGRADED =
      reading(
          Feature.FORMAT_3,
          "an upgraded table",
          table -> table.append(upTo(4)).upgrade(),
          Question.rows("rows", upTo(4)));

  private RowCases() {}

  private static LongStream upTo(long last) {
    return LongStream.rangeClosed(1, last);
  }

  static List<ProbeCase> all() {
    return List.of(
        UPGRADED,
        reading(
            Feature.FORMAT_3,
            "a snapshot from before the upgrade",
            table -> table.append(upTo(2)).upgrade().append(LongStream.of(3)),
            Question.rows("rows-at-snapshot", upTo(2))),
        changing(
            Feature.FORMAT_3,
            "an insert",
            List.of("insert"),
            Question.rows("rows", LongStream.rangeClosed(2, 9)),
            table -> table.append(LongStream.rangeClosed(2, 8)).upgrade()),
        deleting("sparse deletes", id -> id % 97 == 0),
        deleting("clustered deletes", id -> id > 100 && id <= 900),
        reading(
            Feature.DELETION_VECTORS,
            "more deletes in the same file",
            table ->
                table.upgrade().append(upTo(6)).delete(LongStream.of(1)).delete(LongStream.of(5)),
            Question.rows("rows", LongStream.of(2, 3, 4, 6))),
        reading(
            Feature.DELETION_VECTORS,
            "a repeated delete",
            table ->
                table.upgrade().append(upTo(4)).delete(LongStream.of(1)).delete(LongStream.of(1)),
            Question.rows("rows", LongStream.of(2, 3, 4)),
            Question.of("count", "3")),
        reading(
            Feature.DELETION_VECTORS,
            "position deletes beside vectors",
            table ->
                table
                    .append(upTo(6))
                    .delete(LongStream.of(1, 2))
                    .upgrade()
                    .delete(LongStream.of(3)),
            Question.rows("rows", LongStream.of(4, 5, 6))),
        changing("a delete, twice", List.of("delete", "delete"), LongStream.of(2, 4, 5, 6, 7, 8)),
        changing(
            "an update", List.of("update"), LongStream.of(2, 4, 5, 6, 7, 8), "3 | 'west' | 33"),
        changing(
            "an update of the partition column",
            List.of("update-partition"),
            LongStream.of(2, 4, 5, 6, 7, 8),
            "3 | 'north' | 30"),
        changing(
            "a mixed merge", List.of("merge"), LongStream.of(2, 5, 6, 7, 8, 9), "3 | 'west' | 33"),
        changing(
            "a deleted key inserted again",
            List.of("delete", "insert-again"),
            LongStream.of(2, 4, 5, 6, 7, 8),
            "3 | 'west' | 31"),
        reading(
            Feature.ROW_LINEAGE,
            "reading lineage",
            table ->
                table
                    .upgrade()
                    .append(LongStream.of(1, 3, 5))
                    .append(LongStream.of(2, 4))
                    .delete(LongStream.of(3)),
            Question.of("lineage", "1 | 0 | 1", "5 | 2 | 1", "2 | 3 | 2", "4 | 4 | 2")));
  }

  /** The count alone may be answered from the manifests, so it is asked apart. */
  private static ProbeCase deleting(String name, LongPredicate isDeleted) {
    LongSummaryStatistics left = upTo(MANY).filter(isDeleted.negate()).summaryStatistics();
    return reading(
        Feature.DELETION_VECTORS,
        name,
        table -> table.upgrade().append(upTo(MANY)).delete(upTo(MANY).filter(isDeleted)),
        Question.of("count", Long.toString(left.getCount())),
        Question.of("sum", left.getCount() + " | " + left.getSum()));
  }

  /**
   * Row 3 lies in a file that has a vector, and row 4 in one that has a position delete file. A
   * writer has to take both over.
   */
  private static ProbeCase changing(
      String name, List<String> writes, LongStream unchanged, String... changed) {
    return changing(
        Feature.ROW_LEVEL_CHANGES,
        name,
        writes,
        Question.rows("rows", unchanged, changed),
        table ->
            table
                .append(LongStream.rangeClosed(0, 8))
                .delete(LongStream.of(0))
                .upgrade()
                .delete(LongStream.of(1)));
  }

  private static ProbeCase changing(
      Feature feature, String name, List<String> writes, Question rows, Consumer<ProbeTable> fill) {
    return new ProbeCase(feature, name, fill, writes, List.of(rows));
  }
}
