package dev.icetug.rewriter;

import dev.icetug.rewriter.deletes.DeleteLayout;
import java.util.List;

/**
 * What a parent records about a rewritten file.
 *
 * @param pathBounds for a position delete file with rows, its least and greatest data file path
 */
record StagedFile(String target, long length, DeleteLayout layout, List<String> pathBounds) {
  StagedFile(String target, long length) {
    this(target, length, DeleteLayout.NONE, List.of());
  }
}
