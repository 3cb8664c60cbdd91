package dev.icetug.verifier.rows;

import dev.icetug.core.JsonObject;

/**
 * How much was decoded to digest rows. A file counts each time that it is decoded.
 *
 * @param forBothSides the files among them whose rows served the source and the target
 */
public record Decoded(long files, long bytes, long forBothSides, SlowReads slow) {
  public static final Decoded NOTHING = new Decoded(0, 0, 0, SlowReads.NONE);

  public Decoded plus(Decoded other) {
    return new Decoded(
        files + other.files,
        bytes + other.bytes,
        forBothSides + other.forBothSides,
        slow.plus(other.slow));
  }

  public JsonObject toJson() {
    return new JsonObject()
        .put("files", files)
        .put("bytes", bytes)
        .put("for_both_sides", forBothSides)
        .put("slow_reads", slow.toJson());
  }

  public static Decoded from(JsonObject json) {
    return new Decoded(
        json.number("files"),
        json.number("bytes"),
        json.number("for_both_sides"),
        SlowReads.from(json.object("slow_reads")));
  }
}
