package dev.icetug.migrator.scrub;

import java.util.concurrent.atomic.AtomicInteger;
import dev.icetug.copy.Bandwidth;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.ErrorCode;
import java.nio.file.Files;
import java.io.IOException;
import dev.icetug.core.IcetugException;
import java.nio.file.Path;
import dev.icetug.core.storage.Storage;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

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
