package dev.icetug.verifier.table;

import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.storage.compare.ProvenContent;
import dev.icetug.verifier.rows.RowDigest;
import java.time.Instant;
import java.util.Optional;

/**
 * Gives a comparison what is proven of single files, and takes what it proves. The comparison
 * itself checks that a file is unchanged since. Safe for concurrent use.
 */
public interface FileProofs {
  /** Knows nothing and keeps nothing, so every file is read. */
  FileProofs NONE =
      new FileProofs() {
        @Override
        public Trust trust() {
          return Trust.THIS_RUN;
        }

        @Override
        public Optional<Dated<ProvenFile>> file(String target, boolean searchAll) {
          return Optional.empty();
        }

        @Override
        public Optional<Dated<RowDigest>> rows(String target, long task) {
          return Optional.empty();
        }

        @Override
        public void add(ProvenFile file) {}

        @Override
        public void addRows(String target, long task, RowDigest digest) {}

        @Override
        public Optional<byte[]> deletes(String subject, boolean searchAll) {
          return Optional.empty();
        }

        @Override
        public void addDeletes(String subject, byte[] content) {}
      };

  /** What a comparison may take in place of reading a file. */
  enum Trust {
    /** The versions of a proof, and otherwise the stores' own checksums. */
    VERSIONS,
    /** The source's version alone. The copy is read, and held to the proof's checksum. */
    SOURCE_VERSION,
    /** Only what this run has copied or read. No stored checksum counts, since none shows decay. */
    THIS_RUN,
    /** Nothing, since the copy has had damage that its store may not have noticed. */
    NOTHING
  }

  /**
   * A proof and its time.
   *
   * @param justCopied whether it comes from the copy that this comparison follows
   */
  record Dated<T>(T proof, Instant time, boolean justCopied) {}

  Trust trust();

  /** Without {@code searchAll}, the cost is bounded and an old proof may be missed. */
  Optional<Dated<ProvenFile>> file(String target, boolean searchAll);

  /** Whether a check has found this copy damaged, so that only reading it can show it sound. */
  default boolean isDoubted(String target) {
    return false;
  }

  /** What the file held when it was last proven, even if that proof has been revoked since. */
  default Optional<ProvenContent> provenContent(String target) {
    return Optional.empty();
  }

  /** Says that the table still has this rewritten file, so that its checksum is kept. */
  default void keep(String target) {}

  /** The digest that both sides had in an earlier pass. {@code task} says how they were read. */
  Optional<Dated<RowDigest>> rows(String target, long task);

  void add(ProvenFile file);

  /** The digest counts only if the whole comparison passes. */
  void addRows(String target, long task, RowDigest digest);

  /** What was read of position deletes. The subject names their files, versions and parts. */
  Optional<byte[]> deletes(String subject, boolean searchAll);

  void addDeletes(String subject, byte[] content);
}
