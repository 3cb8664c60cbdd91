package dev.icetug.migrator.scrub;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.table.FileWalk;
import java.util.Set;

/**
 * A file that a replica's version reaches.
 *
 * @param rewritten whether its bytes differ from its original's, as those of a manifest do
 * @param recordedSize what a manifest says of it, or zero
 */
record ReachedFile(String location, boolean rewritten, long recordedSize) {
  /**
   * Adds every file of a version, so that {@link SpillSorter#groups} has one group for each, in the
   * order of their locations. A manifest that cannot be read becomes a finding.
   */
  static void addAll(FileWalk walk, String metadataFile, SpillSorter files, Findings findings) {
    try {
      add(walk, metadataFile, files);
    } catch (IcetugException e) {
      if (!Suspects.isSignOfDamage(e)) {
        throw e;
      }
      findings.unreadable(Side.TARGET, e.location(), e);
      FileWalk pastDamage =
          new FileWalk(
              walk.storage(),
              walk.parallel(),
              Set.of(ErrorCode.MISSING_FILE, ErrorCode.DAMAGED_FILE, ErrorCode.LIMIT_EXCEEDED));
      findings.attempt(Side.TARGET, metadataFile, () -> add(pastDamage, metadataFile, files));
    }
  }

  private static void add(FileWalk walk, String metadataFile, SpillSorter files) {
    TableDocument document = TableDocument.read(metadataFile, walk.storage().open(metadataFile));
    Set<String> statistics = Set.copyOf(document.statisticsFiles());
    walk.visit(
        document,
        new FileWalk.Visitor() {
          @Override
          public void file(String location) {
            files.add(new ReachedFile(location, !statistics.contains(location), 0).pack());
          }

          @Override
          public void entry(FileEntry entry, boolean current) {
            files.add(
                new ReachedFile(entry.path(), entry.kind().isRewritten(), entry.size()).pack());
          }
        });
  }

  byte[] pack() {
    return new Packer().text(location).tag(rewritten ? 1 : 0).number(recordedSize).pack();
  }

  static ReachedFile unpack(byte[] record) {
    Unpacker in = new Unpacker(record);
    return new ReachedFile(in.text(), in.tag() == 1, in.number());
  }
}
