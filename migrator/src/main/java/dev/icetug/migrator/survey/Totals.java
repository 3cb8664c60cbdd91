package dev.icetug.migrator.survey;

/**
 * The size of some tables and views in a plan.
 *
 * @param files those left to copy, of every kind
 * @param bytes the size of those files
 * @param rows as the current snapshots record them, before deletes are applied
 * @param liveBytes the data and delete files of the current snapshots, copied yet or not
 * @param historyBytes those that only other snapshots need
 */
public record Totals(
    long tables, long views, long files, long bytes, long rows, long liveBytes, long historyBytes) {
  public static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0, 0);

  Totals plus(Totals other) {
    return new Totals(
        tables + other.tables,
        views + other.views,
        files + other.files,
        bytes + other.bytes,
        rows + other.rows,
        liveBytes + other.liveBytes,
        historyBytes + other.historyBytes);
  }
}
