package dev.icetug.copy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.plan.PlanHeader;
import dev.icetug.core.storage.Listings;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.ShortFiles;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.storage.compare.Prover;
import dev.icetug.core.storage.compare.SameFileDetector;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what to do about one file by looking at the target. Equal length alone proves nothing.
 */
final class TargetFileClassifier {
  /** What the target holds under a file's name. */
  enum TargetFileState {
    ABSENT,
    GOOD_COPY,
    SOURCE_ITSELF,
    /** It holds what was proven, and its source no longer does. */
    BETTER_THAN_SOURCE,
    /** A file of icetug's own that is damaged. */
    TO_MEND,
    TO_REPLACE;

    boolean replaces() {
      return this == TO_MEND || this == TO_REPLACE;
    }
  }

  private final CopyList list;
  private final Storage target;
  private final CopyOptions options;
  private final GoodCopies known;
  private final SourceGuard guard;
  private final SameFileDetector sameFiles;
  private final Listings listings;

  TargetFileClassifier(CopyList list, CopyOptions options, GoodCopies known, SourceGuard guard) {
    this.guard = guard;
    this.list = list;
    this.target = list.sides().target();
    this.options = options;
    this.listings = new Listings(target);
    this.known = known;
    this.sameFiles = new SameFileDetector(target, !options.dryRun());
  }

  /** Throws for a file that is in the way. */
  TargetFileState classify(Transfer file) {
    // Writing a metadata file is a commit, so ask the store rather than a cached listing.
    return file.kind().publishes()
        ? classifyAgain(file)
        : classify(file, listings.stat(file.target()).orElse(null));
  }

  /** Like {@link #classify(Transfer)}, from what the store says now rather than from a listing. */
  TargetFileState classifyAgain(Transfer file) {
    return classify(file, target.stat(file.target()).orElse(null));
  }

  private TargetFileState classify(Transfer file, @Nullable FileInfo found) {
    if (found == null) {
      return TargetFileState.ABSENT;
    }
    if (found.folder()) {
      throw new IcetugException(
          ErrorCode.CONFLICT,
          file.target(),
          file.target() + " is a folder, where a file must go.",
          "Move it away.");
    }
    boolean immutable = !file.kind().isRewritten();
    Optional<FileInfo> original = file.from().file(file.source());
    Contents.Known copy = new Contents.Known(target, file.target(), found);
    if (original.isEmpty() && immutable && known.knowsCopyAlone(file, copy)) {
      return TargetFileState.GOOD_COPY;
    }
    FileInfo source = checked(file, original);
    Contents.Known from = new Contents.Known(file.from(), file.source(), source);
    if (source.length() == found.length()) {
      if (immutable && !doubts(file) && known.journalKnows(file, found)) {
        return TargetFileState.GOOD_COPY;
      }
      if (immutable
          && sameFiles.isSameFile(file.from(), file.source(), source, file.target(), found)) {
        return TargetFileState.SOURCE_ITSELF;
      }
      boolean trustsSize = options.trustSizes() && !isKnownDamaged(file);
      if (immutable && (trustsSize || options.dryRun() || known.isProven(file, from, copy))) {
        return TargetFileState.GOOD_COPY;
      }
      Prover.Outcome outcome = compare(file, from, copy);
      if (outcome.comparison().equal()) {
        if (immutable) {
          known.foundEqual(file, found, outcome.proof());
        } else if (isKnownDamaged(file)) {
          // A mend may have been killed before it saved the file's new checksum.
          outcome.proof().ifPresent(known::rewritten);
        }
        return TargetFileState.GOOD_COPY;
      }
    }
    boolean keeps =
        immutable
            ? guard.mustKeep(file, from, copy)
            : file.kind() == FileKind.OLDER_METADATA && guard.isIntact(file, copy);
    if (keeps) {
      return TargetFileState.BETTER_THAN_SOURCE;
    }
    return replacement(file, copy);
  }

  /** A copy whose store has lost its bytes differs from its source. */
  private Prover.Outcome compare(Transfer file, Contents.Known source, Contents.Known copy) {
    try {
      return doubts(file) ? Prover.byReading(source, copy) : Prover.compare(source, copy);
    } catch (IcetugException e) {
      boolean ofCopy =
          e.location().equals(file.target()) || e.location().equals(target.address(file.target()));
      if (!ofCopy || !LostBytes.areCauseOf(e)) {
        throw e;
      }
      return new Prover.Outcome(new Contents.Comparison(false, false), Optional.empty());
    }
  }

  /** Damage may show only in a copy's bytes, and {@code --overwrite} is given to find it. */
  private boolean doubts(Transfer file) {
    return options.overwrite() != CopyOptions.Overwrite.NEVER || isKnownDamaged(file);
  }

  private boolean isKnownDamaged(Transfer file) {
    return options.proof().filter(proof -> proof.isDoubted(file.target())).isPresent();
  }

  /**
   * The source's real length, which for a staged file must be the planned one. A file that was cut
   * short is refused.
   */
  FileInfo sourceInfo(Transfer file) {
    return checked(file, file.from().file(file.source()));
  }

  private static FileInfo checked(Transfer file, Optional<FileInfo> found) {
    FileInfo source = found.orElseThrow(() -> missing(file));
    if (file.kind().isRewritten() && file.size() >= 0 && file.size() != source.length()) {
      throw new IcetugException(
          ErrorCode.DAMAGED_FILE,
          file.source(),
          "The staged file %s has %d bytes, and the plan says %d."
              .formatted(file.source(), source.length(), file.size()),
          "Run rewrite-path again.");
    }
    ShortFiles.requireWhole(file.from(), file.source(), source.length(), file.size());
    return source;
  }

  static IcetugException missing(Transfer file) {
    String advice =
        file.kind().isRewritten()
            ? "Run rewrite-path again."
            : "The table needs it: restore it, or add --mount if it lies elsewhere. If only old"
                + " snapshots use it, --current-snapshot-only leaves them behind.";
    return new IcetugException(
        ErrorCode.MISSING_FILE,
        file.source(),
        file.from().address(file.source()) + " does not exist.",
        advice);
  }

  private TargetFileState replacement(Transfer file, Contents.Known copy) {
    if (options.overwrite() == CopyOptions.Overwrite.ANY) {
      return TargetFileState.TO_REPLACE;
    }
    if (isSourceOriginal(file.target())) {
      throw new IcetugException(
          ErrorCode.CONFLICT,
          file.target(),
          "%s is the source's own file under another name.".formatted(file.target()),
          "Use rewrite-path --side-by-side to leave it alone, or copy --overwrite to save and"
              + " replace it.");
    }
    if (options.overwrite() == CopyOptions.Overwrite.NEVER) {
      // An intact metadata file differs because it was written under other options.
      if (options.ownFiles().mayMend(file.planned())
          && !(file.kind().publishes() && guard.isIntact(file, copy))) {
        return TargetFileState.TO_MEND;
      }
      throw new IcetugException(
          ErrorCode.CONFLICT,
          file.target(),
          "%s exists with other content, and was left as it is.".formatted(file.target()),
          "Choose another target, or add --overwrite to save and replace it.");
    }
    return TargetFileState.TO_REPLACE;
  }

  /** Whether what lies at a file's target is the very file that it was made from. */
  boolean isSourceOriginal(String target) {
    for (Mapping mapping : list.header().map(PlanHeader::mappings).orElse(List.of())) {
      if (Locations.covers(mapping.to(), target)) {
        String original = mapping.from() + target.substring(mapping.to().length());
        if (sameFiles.isSameFile(list.sides().source(), original, target)) {
          return true;
        }
      }
    }
    return false;
  }
}
