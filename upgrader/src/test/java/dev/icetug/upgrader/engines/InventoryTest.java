package dev.icetug.upgrader.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InventoryTest {
  private static final List<AccessPath> EXPECTED =
      List.of(
          new AccessPath("nightly", "emr", "7.12", true),
          new AccessPath("dashboards", "athena", "", false));

  @TempDir Path dir;

  private List<AccessPath> read(String text) throws IOException {
    return Inventory.read(
        Storage.local(), Files.writeString(dir.resolve("engines.csv"), text).toString());
  }

  @Test
  void readsTheSameHoweverItWasSaved() throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      String separator = List.of(",", ";", "\t").get(random.nextInt(3));
      List<Integer> order = new ArrayList<>(List.of(0, 1, 2, 3, 4));
      Collections.shuffle(order, random);
      List<String> lines =
          new ArrayList<>(
              random.nextBoolean()
                  ? List.of("Engine inventory" + separator.repeat(4), "")
                  : List.of());
      for (List<String> row :
          List.of(
              List.of("Name", "ENGINE", "Version", "access", "Notes"),
              List.of("nightly", "EMR", separator.equals(";") ? "7,12" : "7.12", "Write", ""),
              List.of("", "", "", "", ""),
              List.of("dashboards", "Athena", "", "READ", "ask first"))) {
        lines.add(
            order.stream()
                .map(row::get)
                .map(cell -> random.nextBoolean() ? '"' + cell + '"' : cell)
                .collect(Collectors.joining(separator)));
      }
      String text =
          (random.nextBoolean() ? "\uFEFF" : "")
              + String.join(random.nextBoolean() ? "\r\n" : "\n", lines);

      assertThat(read(text)).as(text).isEqualTo(EXPECTED);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '\'',
      value = {
        "a,emr,07-Dec,read | looks like a date",
        "a,emr,2026-07-12,read | looks like a date",
        "a,emr,7,12,read | more cells",
        "a,emr,7.12,admin | Give read or write",
        "a,,7.12,read | names no engine",
        "\"a,emr,7.12,read | quote"
      })
  void namesTheLineOfABadRow(String row, String cause) {
    assertThatThrownBy(
            () ->
                read("Title\nname,engine,version,access\n\n\"two\nlines\",trino,483,read\n" + row))
        .hasMessageContaining("engines.csv, line 6: ")
        .hasMessageContaining(cause);
  }

  @Test
  void anInventoryWithoutEnginesOrAColumnIsRefused() {
    assertThatThrownBy(() -> read("name,engine,version,access\n"))
        .hasMessageContaining("no engine follows");
    assertThatThrownBy(() -> read("name,engine,version\na,emr,8.1"))
        .hasMessageContaining("line 1: the header needs one column \"access\"");
  }
}
