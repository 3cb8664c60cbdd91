package dev.icetug.servers.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.function.Function;

/** The rules of Nessie's Iceberg REST service, as its source has them in release 0.108.4. */
record NessieProfile(Backend backend) implements Function<Call, Reply> {
  private static final String PREFIX = "main";

  @Override
  public Reply apply(Call prefixed) {
    Call call = prefixed.withoutPrefix(PREFIX);
    Reply reply =
        backend.answer(
            call.isRegister() ? call.withBody(call.json().put("overwrite", false)) : call);
    if (call.isConfig()) {
      ObjectNode json = reply.json();
      json.withObject("/defaults").put("prefix", PREFIX);
      json.withObject("/overrides").put("nessie.is-nessie-catalog", "true");
      return reply.withBody(json);
    }
    return reply.holdsTable() ? currentSnapshotOnly(reply) : reply;
  }

  /** It fails a format that it does not know only here, when the entry has been stored. */
  private static Reply currentSnapshotOnly(Reply reply) {
    ObjectNode json = reply.json();
    ObjectNode table = json.withObject("/metadata");
    int format = table.path("format-version").asInt();
    if (format > 2) {
      return Reply.error(400, "IllegalArgumentException", "Unknown Iceberg spec version " + format);
    }
    JsonNode current = table.path("current-snapshot-id");
    for (String list : List.of("snapshots", "snapshot-log", "statistics", "partition-statistics")) {
      JsonNode all = table.path(list);
      ArrayNode kept = table.putArray(list);
      for (JsonNode item : all) {
        if (item.path("snapshot-id").equals(current)) {
          ((ObjectNode) item).remove("parent-snapshot-id");
          kept.add(item);
        }
      }
    }
    table.withObject("/refs").retain("main");
    table.putArray("metadata-log");
    return reply.withBody(json);
  }
}
