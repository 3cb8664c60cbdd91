package dev.icetug.rewriter.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Lz4BlocksTest {
  @ParameterizedTest
  @ValueSource(strings = {"lz4-block", "lz4-framed"})
  void parquetsOldCodecIsReadWithoutHadoopsFramingAndWrittenWithIt(String format)
      throws IOException {
    byte[] plain = "s3://lake/data/1.parquet".repeat(20).getBytes(UTF_8);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(format, packed)) {
      out.write(plain);
    }
    Compression codec = Codecs.forParquet("deletes.parquet", "LZ4");
    ByteSink sink = new ByteSink();

    codec.expand(packed.toByteArray(), sink);
    assertThat(sink.toByteArray()).isEqualTo(plain);

    codec.compress(plain, plain.length, sink);
    codec.expand(sink.toByteArray(), sink);
    assertThat(sink.toByteArray()).isEqualTo(plain);
  }
}
