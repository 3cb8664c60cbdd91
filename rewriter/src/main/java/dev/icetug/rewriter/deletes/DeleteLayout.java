package dev.icetug.rewriter.deletes;

import java.util.List;
import java.util.Map;

/**
 * What a manifest entry records about how a delete file is laid out.
 *
 * @param splitOffsets where row groups or stripes begin; empty for formats without them
 * @param columnSizes bytes on disk by field id
 */
public record DeleteLayout(List<Long> splitOffsets, Map<Integer, Long> columnSizes) {
  public static final DeleteLayout NONE = new DeleteLayout(List.of(), Map.of());
}
