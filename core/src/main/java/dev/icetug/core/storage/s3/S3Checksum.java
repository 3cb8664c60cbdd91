package dev.icetug.core.storage.s3;

import dev.icetug.core.io.Checksum;
import dev.icetug.core.storage.hadoop.HadoopSettings;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import software.amazon.awssdk.core.SdkField;
import software.amazon.awssdk.core.SdkPojo;

/**
 * A checksum as S3 keeps it with an object or a part.
 *
 * @param algorithm as S3 names it
 * @param value in Base64. A checksum of the parts' checksums ends in a hyphen and their number.
 */
record S3Checksum(String algorithm, String value) {
  static final String CRC64 = "CRC64NVME";
  static final String SETTING = "fs.s3a.create.checksum.algorithm";
  private static final List<String> ALGORITHMS =
      List.of(Checksum.CRC32C, Checksum.CRC32, CRC64, "SHA256", "SHA1");

  /** The one in a reply. S3 keeps at most one for an object. */
  static Optional<S3Checksum> in(SdkPojo reply) {
    for (String algorithm : ALGORITHMS) {
      if (field(reply, algorithm).getValueOrDefault(reply) instanceof String value) {
        return Optional.of(new S3Checksum(algorithm, value));
      }
    }
    return Optional.empty();
  }

  static S3Checksum of(Checksum digest) {
    return new S3Checksum(
        digest.algorithm(),
        Base64.getEncoder().encodeToString(HexFormat.of().parseHex(digest.hex())));
  }

  /**
   * The algorithm for a new object: the one that the user has set, if any, or else the given one.
   */
  static Optional<String> algorithmFor(S3Bucket bucket, Optional<String> preferred) {
    String set = bucket.conf().getTrimmed(SETTING, "").toUpperCase(Locale.ROOT).replace("_", "");
    if (set.isEmpty() || !HadoopSettings.isSetByUser(bucket.conf(), SETTING)) {
      return preferred;
    }
    return set.equals("NONE") ? Optional.empty() : Optional.of(set);
  }

  /** Only a CRC of a whole object can be worked out from those of its parts. */
  static boolean combines(String algorithm) {
    return algorithm.startsWith("CRC");
  }

  void addTo(SdkPojo request) {
    field(request, algorithm).set(request, value);
  }

  /** The SDK has a field for each algorithm in each of its classes, and no interface for them. */
  private static SdkField<?> field(SdkPojo message, String algorithm) {
    String name = "Checksum" + algorithm;
    return message.sdkFields().stream()
        .filter(field -> field.memberName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  boolean isOfParts() {
    return value.contains("-");
  }

  /** A CRC of a whole object equals the one that HDFS or Ozone gives for the same bytes. */
  Checksum comparable() {
    return isOfParts()
        ? new Checksum(algorithm + " of parts", value)
        : new Checksum(algorithm, HexFormat.of().formatHex(Base64.getDecoder().decode(value)));
  }
}
