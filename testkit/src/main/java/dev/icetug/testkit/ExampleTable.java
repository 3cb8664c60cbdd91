package dev.icetug.testkit;

import java.nio.file.Path;
import java.util.List;

/** Writes the table in {@code examples/orders}. See the README there. */
public final class ExampleTable {
  private ExampleTable() {}

  public static void main(String[] args) {
    TestTable.partitioned(Path.of(args[0]), 2)
        .append(1, 2, 3, 4, 5, 6)
        .tag("opening")
        .append(7, 8, 9, 10)
        .deleteByPosition(2, 3, 8)
        .deleteByEquality(List.of("id"), 5);
  }
}
