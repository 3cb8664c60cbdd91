package dev.icetug.core.storage.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Storage;
import dev.icetug.testkit.FaultyFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplacingTest {
  @TempDir Path dir;

  @Test
  void aFileKeepsItsOldBytesWhenTheConnectionFailsDuringItsReplacement() throws IOException {
    Path file = Files.writeString(dir.resolve("state"), "old");
    String location = FaultyFileSystem.ROOT + file;
    StoreSettings settings =
        StoreSettings.NONE.with(Map.of("fs.faulty.impl", FaultyFileSystem.class.getName()));
    FaultyFileSystem.Hook failsToRename =
        (call, path) -> {
          if (call.equals("rename")) {
            throw new IOException("connection reset");
          }
        };

    try (Storage storage = new Storage(settings, List.of())) {
      assertThatThrownBy(
              () ->
                  FaultyFileSystem.with(
                      failsToRename,
                      () -> storage.write(location, "new".getBytes(UTF_8), WriteMode.REPLACE)))
          .hasMessageContaining("connection reset");
      assertThat(file).hasContent("old");

      storage.write(location, "new".getBytes(UTF_8), WriteMode.REPLACE);
      assertThat(file).hasContent("new");
    }
  }
}
