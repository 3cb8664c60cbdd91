package dev.icetug.rewriter.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeflateTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 70_000, 3_000_000})
  void theNativeAndTheJdkCodecReadEachOther(int size) throws IOException {
    byte[] plain = new byte[size];
    Random random = new Random(size);
    IntStream.range(0, size / 50).forEach(i -> plain[random.nextInt(size)] = (byte) i);
    for (boolean writeNatively : List.of(true, false)) {
      ByteSink packed = new ByteSink();
      ByteSink expanded = new ByteSink();
      (writeNatively ? Deflate.fastest() : new Deflate(false)).compress(plain, size, packed);
      // As Python's writers leave them.
      packed.write(new byte[] {1, 2, 3});

      (writeNatively ? new Deflate(false) : Deflate.fastest())
          .expand(packed.toByteArray(), expanded);

      assertThat(expanded.toByteArray()).isEqualTo(plain);
    }
  }
}
