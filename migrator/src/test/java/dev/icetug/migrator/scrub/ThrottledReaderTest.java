package dev.icetug.migrator.scrub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.icetug.copy.Bandwidth;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A limit looks for a cancellation after each of its waits, which shows that it has waited. */
class ThrottledReaderTest {
  @TempDir Path dir;

  private long readUntilThirdLook(Bandwidth bandwidth) throws IOException {
    Path file = Files.write(dir.resolve("file"), new byte[100_000]);
    AtomicInteger looks = new AtomicInteger();
    return new ThrottledReader(bandwidth)
        .read(Storage.local(), file.toString(), Checksum.CRC32C, () -> looks.incrementAndGet() > 2)
        .length();
  }

  @Test
  void readingWaitsForTheLimitAndCanBeCancelledMeanwhile() throws IOException {
    assertThat(readUntilThirdLook(Bandwidth.UNLIMITED)).isEqualTo(100_000);
    assertThatExceptionOfType(IcetugException.class)
        .isThrownBy(() -> readUntilThirdLook(Bandwidth.ofMegabytes(0.001)))
        .satisfies(e -> assertThat(e.code()).isEqualTo(ErrorCode.CANCELLED));
  }
}
