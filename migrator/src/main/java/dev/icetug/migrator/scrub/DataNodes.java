package dev.icetug.migrator.scrub;

import dev.icetug.core.IcetugException;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Tells lost blocks from an outage. A client of HDFS reports a block as missing also when it can
 * reach no data node at all.
 */
final class DataNodes {
  private static final int PROBES = 5;

  private DataNodes() {}

  /** Throws if a file's blocks seem lost, and so do those of the files beside it. */
  static void requireSomeAnswer(Storage storage, String file) {
    IcetugException lost = lossOf(storage, file).orElse(null);
    if (lost == null) {
      return;
    }
    String folder = Locations.parent(file);
    List<String> others =
        storage.list(folder).stream()
            .filter(other -> !other.folder() && other.length() > 0)
            .filter(other -> !other.name().equals(Locations.name(file)))
            .limit(PROBES)
            .map(other -> Locations.join(folder, other.name()))
            .toList();
    if (!others.isEmpty()
        && others.stream().allMatch(other -> lossOf(storage, other).isPresent())) {
      throw lost;
    }
  }

  private static Optional<IcetugException> lossOf(Storage storage, String file) {
    try (SeekableInput in = storage.openUnbuffered(file)) {
      in.readRange(0, Math.min(1, in.length()));
      return Optional.empty();
    } catch (IOException e) {
      throw storage.failure("read", file, e);
    } catch (IcetugException e) {
      return Optional.of(e).filter(LostBytes::areCauseOf);
    }
  }
}
