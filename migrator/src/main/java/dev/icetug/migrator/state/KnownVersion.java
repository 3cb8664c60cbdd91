package dev.icetug.migrator.state;

import java.util.Optional;

/**
 * A metadata file at the target that is known to be a copy of a version of the source.
 *
 * @param crc32c of the file, which shows that nobody has edited it since
 * @param evidence absent once a verification of the table has failed
 * @param complete false from just before it is published until all older metadata is too
 * @param catalogFile the file that a REST server or a Hadoop catalog wrote for it, and points to
 */
public record KnownVersion(
    String file,
    String crc32c,
    long lastUpdatedMillis,
    Optional<Evidence> evidence,
    boolean complete,
    Optional<String> catalogFile) {
  /** A version for which no catalog has written a file. */
  public KnownVersion(
      String file,
      String crc32c,
      long lastUpdatedMillis,
      Optional<Evidence> evidence,
      boolean complete) {
    this(file, crc32c, lastUpdatedMillis, evidence, complete, Optional.empty());
  }

  public KnownVersion withCatalogFile(Optional<String> other) {
    return new KnownVersion(file, crc32c, lastUpdatedMillis, evidence, complete, other);
  }

  public KnownVersion withoutEvidence() {
    return new KnownVersion(
        file, crc32c, lastUpdatedMillis, Optional.empty(), complete, catalogFile);
  }

  public KnownVersion completed() {
    return new KnownVersion(file, crc32c, lastUpdatedMillis, evidence, true, catalogFile);
  }
}
