package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.icetug.testkit.Eventually;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/** The JSON events that the processes of a soak have written, from one offset on. */
record SoakLog(Path file, int offset) {
  String text() {
    try {
      return Files.readString(file).substring(offset);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  SoakLog fromNow() {
    return new SoakLog(file, offset + text().length());
  }

  long count(String event, TableIdentifier table) {
    return linesOf(event).stream().filter(line -> isAbout(table, line)).count();
  }

  private static boolean isAbout(TableIdentifier table, String line) {
    return line.contains("\"" + table + "\"");
  }

  void await(String event, TableIdentifier table, String words) {
    Eventually.holds(
        () ->
            assertThat(linesOf(event))
                .as("%s of %s with '%s', in%n%s", event, table, words, text())
                .anyMatch(line -> isAbout(table, line) && line.contains(words)));
  }

  /** When versions were replicated, by the clock of the process. */
  List<Instant> timesOfVersions() throws IOException {
    List<Instant> times = new ArrayList<>();
    for (String line : linesOf("replicated")) {
      times.add(Instant.parse(new ObjectMapper().readTree(line).get("timestamp").asText()));
    }
    return times;
  }

  private List<String> linesOf(String event) {
    return text().lines().filter(line -> line.contains("\"" + event + "\"")).toList();
  }
}
