package dev.icetug.migrator.proof;

import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import java.util.ArrayList;
import java.util.List;

/**
 * The passes under one {@link Seal}. When two runs write them at once, one run's pass is lost,
 * which costs only time.
 *
 * @param mended whether a pass has shown that the seal's damage is gone
 * @param all oldest first
 */
record Passes(String sealId, boolean mended, List<Pass> all) {
  static final String FILE = "passes.json";
  private static final String FORMAT = "icetug-proof-passes";
  private static final int VERSION = 1;
  private static final int KEPT = 8;

  static Passes noneUnder(Seal seal) {
    return new Passes(seal.id(), false, List.of());
  }

  Passes with(Pass pass) {
    if (all.stream().anyMatch(known -> known.covers(pass))) {
      return this;
    }
    List<Pass> more = new ArrayList<>(all);
    more.removeIf(pass::covers);
    more.add(pass);
    return new Passes(sealId, mended, newest(more));
  }

  static List<Pass> newest(List<Pass> passes) {
    return List.copyOf(passes.subList(Math.max(0, passes.size() - KEPT), passes.size()));
  }

  Passes afterMending() {
    return new Passes(sealId, true, all);
  }

  JsonObject toJson() {
    return StoredFormat.header(FORMAT, VERSION)
        .put("seal", sealId)
        .put("mended", mended)
        .put("passes", all.stream().map(Pass::toJson).toList());
  }

  static Passes fromJson(String file, JsonObject json) {
    StoredFormat.checkOwn(file, json, FORMAT, VERSION);
    return new Passes(
        json.text("seal"),
        json.flag("mended"),
        json.objects("passes").stream().map(Pass::fromJson).toList());
  }
}
