package dev.icetug.migrator.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunRecordTest {
  @TempDir Path dir;

  /** A sample of version 2, from a run on another machine that was last heard of a while ago. */
  private RunRecord silentFor(Duration time) throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("1.json"),
            """
            {"format":"icetug-run","version":2,"id":"0b1c","machine":"elsewhere","pid":7,
             "started":"2026-12-26T10:00:00Z","heartbeat":"%s","finished":false,"tables":3,"beat_seconds":60}
            """
                .formatted(Instant.now().minus(time)));
    return RunRecord.read(Storage.local(), file.toString()).orElseThrow();
  }

  @Test
  void aRunThatBeatsSlowlyIsGivenLonger() throws IOException {
    assertThat(silentFor(Duration.ofSeconds(100)).isGoing()).isTrue();
    assertThat(silentFor(Duration.ofSeconds(200)).isGoing()).isFalse();
  }
}
