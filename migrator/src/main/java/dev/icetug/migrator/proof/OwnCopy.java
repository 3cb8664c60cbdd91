package dev.icetug.migrator.proof;

import com.google.common.base.Suppliers;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.state.CopiedFiles;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.RetirementMark;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.verifier.spill.TextSet;
import java.util.List;
import java.util.function.Supplier;

/**
 * Says whether icetug may mend a copy without the user's word: it must have made the copy, and the
 * copy must still be no more than that. It reads only when it is asked. Safe for concurrent use.
 */
public final class OwnCopy {
  private final TableRecord record;
  private final List<KnownVersion> versions;
  private final Supplier<Boolean> retired;
  private final Supplier<Boolean> begun;
  private final Supplier<TextSet> published = Suppliers.memoize(this::readPublished);

  /** {@code metadataFile} is any that lies in the copy's metadata folder. */
  public OwnCopy(TableRecord record, Storage target, String metadataFile) {
    this.record = record;
    this.versions = record.versions();
    TableKey key = record.key();
    this.retired =
        Suppliers.memoize(
            () ->
                record.remembered().filter(state -> state.source().retired()).isPresent()
                    || new RetirementMark(target, key.targetLocation(), metadataFile)
                        .existsForAnyVersion(key.uuid()));
    this.begun = Suppliers.memoize(() -> !record.copiedFiles().parts().isEmpty());
  }

  /** Whether earlier runs have published a version, as far as the state knows. */
  public boolean wasPublished() {
    return !versions.isEmpty();
  }

  /** After its cutover, a copy is the table in use. */
  public boolean isRetired() {
    return retired.get();
  }

  public boolean mayBeMended() {
    return (wasPublished() || begun.get()) && !isRetired();
  }

  /** Whether the state records that a file was written for a version which was then published. */
  public boolean hasPublished(String file) {
    return published.get().contains(file);
  }

  /** A file is recorded before it is written, so one of an unpublished version may be another's. */
  private TextSet readPublished() {
    long newest =
        versions.stream()
            .filter(KnownVersion::complete)
            .mapToLong(KnownVersion::lastUpdatedMillis)
            .max()
            .orElse(Long.MIN_VALUE);
    TextSet files = new TextSet();
    CopiedFiles copied = record.copiedFiles();
    for (String part : copied.parts()) {
      for (CopiedFiles.Entry entry : copied.read(part, new Warnings()).orElse(List.of())) {
        if (entry.versionMillis() <= newest) {
          files.add(entry.target());
        }
      }
    }
    return files;
  }
}
