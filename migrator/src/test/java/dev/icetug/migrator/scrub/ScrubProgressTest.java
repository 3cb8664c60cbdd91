package dev.icetug.migrator.scrub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stored form of a scrub's progress. */
class ScrubProgressTest {
  @TempDir Path dir;

  private Optional<ScrubProgress> read(String text) throws IOException {
    Files.writeString(dir.resolve("scrub.json"), text);
    return ScrubProgress.read(new WorkFolder(Storage.local(), dir.toString()));
  }

  @Test
  void versionOneOpens() throws IOException {
    assertThat(
            read(
                """
                {"format": "icetug-scrub", "version": 1, "listed": "2027-01-03T00:00:00Z",
                 "listing_ms": 1500, "unfinished": true, "bytes": 4096,
                 "oldest_proof": "2027-01-01T00:00:00Z", "unproven_files": 2,
                 "unproven_since": "2027-01-02T00:00:00Z"}
                """))
        .contains(
            new ScrubProgress(
                Instant.parse("2027-01-03T00:00:00Z"),
                Duration.ofMillis(1500),
                true,
                4096,
                Optional.of(Instant.parse("2027-01-01T00:00:00Z")),
                2,
                Optional.of(Instant.parse("2027-01-02T00:00:00Z"))));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{}",
        "[]",
        "{\"format\": \"icetug-scr",
        "{\"format\": \"icetug-scrub\", \"version\": 1}",
        "{\"format\": \"icetug-scrub\", \"version\": 1, \"listed\": \"soon\"}"
      })
  void aDamagedFileCountsAsLost(String text) throws IOException {
    assertThat(read(text)).isEmpty();
  }
}
