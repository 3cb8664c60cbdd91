package dev.icetug.rewriter;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.ErrorCollector;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.storage.Listings;
import dev.icetug.core.storage.StoragePair;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Finds the planned files that S3 has archived, before any file is copied. */
final class ArchiveCheck {
  private static final int BATCH = 10_000;

  private final StoragePair sides;
  private final Parallel parallel;
  private final ErrorCollector refusals;
  private final Listings listings;
  private final List<PlannedFile> batch = new ArrayList<>();
  private boolean unreachable;

  ArchiveCheck(StoragePair sides, Parallel parallel, ErrorCollector refusals) {
    this.sides = sides;
    this.parallel = parallel;
    this.refusals = refusals;
    this.listings = new Listings(sides.source());
  }

  void add(PlannedFile file) {
    if (!unreachable
        && !file.kind().isRewritten()
        && LocationNormalizer.isS3(sides.source().qualifiedAddress(file.source()))) {
      batch.add(file);
    }
    if (batch.size() == BATCH) {
      flush();
    }
  }

  /** Looks at the files that were added since it was last called. */
  void flush() {
    try {
      parallel.forEach(batch, this::check);
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.STORAGE_FAILURE) {
        throw e;
      }
      // The copy reports a store that fails, and a dry run does not need the data.
      LoggerFactory.getLogger(ArchiveCheck.class).debug("Cannot look for archived files", e);
      unreachable = true;
    }
    batch.clear();
  }

  /** A file that was copied before it was archived is not needed again. */
  private void check(PlannedFile file) {
    if (listings.stat(file.source()).filter(FileInfo::mayBeArchived).isPresent()
        && sides.source().stat(file.source()).filter(FileInfo::mayBeArchived).isPresent()
        && sides.target().file(file.target()).isEmpty()) {
      refusals.add(IcetugException.archived(file.source()));
    }
  }
}
