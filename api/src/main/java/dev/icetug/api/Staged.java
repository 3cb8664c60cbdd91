package dev.icetug.api;

import dev.icetug.core.plan.FileKind;
import dev.icetug.rewriter.RewriteResult;
import java.util.List;

/** What a rewrite left in its staging folder. */
public final class Staged {
  private final RewriteResult result;
  private final List<String> warnings;

  Staged(RewriteResult result, List<String> warnings) {
    this.result = result;
    this.warnings = warnings;
  }

  /** The folder to give {@link TableMover#copy}. */
  public String stagingLocation() {
    return result.staging();
  }

  /** The CSV of {@code source,target} rows. */
  public String fileListLocation() {
    return result.fileList();
  }

  /** The version of the table that was rewritten. */
  public String sourceMetadata() {
    return result.header().sourceMetadata();
  }

  /** Where that version will be, once it is copied. */
  public String targetMetadata() {
    return result.header().targetMetadata();
  }

  /** What a user should know, such as files that were left out. */
  public List<String> warnings() {
    return warnings;
  }

  int count(FileKind kind) {
    return Math.toIntExact(result.tally().files(kind));
  }
}
