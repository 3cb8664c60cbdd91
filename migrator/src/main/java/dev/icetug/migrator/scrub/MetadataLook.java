package dev.icetug.migrator.scrub;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The frequent check of the files that a reader opens first: the published metadata file, and the
 * one that a catalog wrote for it. A file is read when it is new, has changed, or is due. Otherwise
 * the check takes one request. It is for one thread at a time.
 */
final class MetadataLook {
  private record Sound(FileInfo info, Instant read) {}

  private final ScrubSchedule schedule;
  private final ThrottledReader reader;
  private final Map<String, Sound> sound = new HashMap<>();
  private Map<String, String> checksums = Map.of();
  private Set<String> files = Set.of();
  private Optional<HeldCopy> known = Optional.empty();

  MetadataLook(ScrubSchedule schedule, ThrottledReader reader) {
    this.schedule = schedule;
    this.reader = reader;
  }

  Findings run(HeldCopy held, Storage target, RunContext context) {
    if (!known.equals(Optional.of(held))) {
      checksums = held.metadataFiles(target);
      known = Optional.of(held);
      files = held.currentFiles(target);
      sound.keySet().retainAll(files);
    }
    Findings findings = new Findings();
    for (String file : files) {
      try {
        check(held, target, file, findings, context);
      } catch (IcetugException e) {
        if (!Suspects.isSignOfDamage(e)) {
          throw e;
        }
        findings.unreadable(Side.TARGET, file, e);
      }
    }
    return findings;
  }

  /** When the file that has waited longest was last read. */
  Optional<Instant> oldestReading() {
    return sound.values().stream().map(Sound::read).min(Comparator.naturalOrder());
  }

  private void check(
      HeldCopy held, Storage target, String file, Findings findings, RunContext context) {
    Instant now = context.clock().wallTime();
    FileInfo info = target.file(file).orElse(null);
    Sound before = sound.get(file);
    if (info == null) {
      findings.target(FindingCode.FILE_MISSING, file, file + " does not exist");
    } else if (before == null
        || !before.info().equals(info)
        || schedule.isDue(file, before.read(), now)) {
      if (isIntact(held, target, file, context)) {
        sound.put(file, new Sound(info, now));
      } else {
        findings.target(
            FindingCode.BYTES_DIFFER, file, "its bytes differ from those that were published");
      }
    }
  }

  private boolean isIntact(HeldCopy held, Storage target, String file, RunContext context) {
    String crc32c = checksums.get(file);
    if (crc32c == null) {
      return new ServedFiles(target).isServedFormOf(file, held.file());
    }
    return reader
        .read(target, file, Checksum.CRC32C, context.cancellation())
        .checksum()
        .hex()
        .equals(crc32c);
  }
}
