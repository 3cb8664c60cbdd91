package dev.icetug.copy;

import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.storage.compare.ProvenContent;
import java.util.Optional;

/**
 * Keeps the proof that a copy gives of files that are not rewritten. Its methods are called from
 * many threads.
 */
public interface CopyProof {
  /** The last proof of the file at this target. The copy checks whether its versions still hold. */
  Optional<ProvenFile> earlier(String target);

  /** Is told of a file that was copied or compared, but not of one whose earlier proof holds. */
  void add(ProvenFile file);

  /** Whether a check has found this copy damaged, so that only reading it can show it sound. */
  default boolean isDoubted(String target) {
    return false;
  }

  /** What a file that differs now held when it was last proven. Rewritten files have this too. */
  default Optional<ProvenContent> provenContent(String target) {
    return Optional.empty();
  }

  /** The same for a file that the target lacks. It may miss a proof, to keep a catch-up cheap. */
  default Optional<ProvenContent> lostContent(String target) {
    return Optional.empty();
  }

  /** Is told the checksum of what was written, for a file that is rewritten or not proven. */
  default void addChecksum(ProvenFile written) {}

  /** Saves what was added. It is called when a job that many tables share has ended. */
  default void flush() {}
}
