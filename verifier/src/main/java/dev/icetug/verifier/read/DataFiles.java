package dev.icetug.verifier.read;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Limits;
import dev.icetug.core.Quantities;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Classifies a read failure as an unsupported format or a damaged file. */
public final class DataFiles {
  private DataFiles() {}

  public static IcetugException unsupported(String location, String reason) {
    return new IcetugException(
        ErrorCode.UNSUPPORTED_FORMAT,
        location,
        "%s cannot be read: %s.".formatted(location, reason),
        "Use an engine that reads it.");
  }

  public static IcetugException encrypted(String location) {
    return new IcetugException(
        ErrorCode.ENCRYPTED,
        location,
        location + " is encrypted.",
        "Use an engine that has its keys.");
  }

  static IcetugException unknownCodec(String location, String codec) {
    return unsupported(
            location, "it is compressed with %s, which icetug cannot decode".formatted(codec))
        .withNextStep(
            "Verify it at the level bytes, or have an engine rewrite it with another codec.");
  }

  /**
   * Like {@link #explain}, for a user's rows, whose large values can fill a page past any limit.
   */
  public static IcetugException explainRows(String location, Throwable failure) {
    IcetugException explained = explain(location, failure);
    return explained.code() == ErrorCode.LIMIT_EXCEEDED
        ? unsupported(
            location, "it holds a block of more than " + Quantities.bytes(Limits.BLOCK_BYTES))
        : explained;
  }

  public static IcetugException explain(String location, Throwable failure) {
    for (Throwable cause : IcetugException.causes(failure)) {
      if (cause instanceof ParquetCryptoRuntimeException) {
        return encrypted(location);
      }
      for (CompressionCodecName codec : CompressionCodecName.values()) {
        if (cause instanceof ClassNotFoundException
            && codec != CompressionCodecName.UNCOMPRESSED
            && codec.getHadoopCompressionCodecClassName().equals(cause.getMessage())) {
          return unknownCodec(
              location, codec == CompressionCodecName.BROTLI ? "Brotli" : codec.name());
        }
      }
    }
    boolean unsupported =
        IcetugException.diagnosed(failure).isEmpty()
            && IcetugException.causes(failure).stream()
                .anyMatch(
                    cause ->
                        cause instanceof UnsupportedOperationException
                            || cause instanceof LinkageError
                            || cause instanceof ClassNotFoundException);
    return unsupported
        ? unsupported(location, IcetugException.reason(failure))
        : IcetugException.whileParsing(location, failure);
  }
}
