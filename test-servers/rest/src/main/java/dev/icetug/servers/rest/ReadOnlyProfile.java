package dev.icetug.servers.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Function;

/**
 * A server that lists no endpoint that changes a table, as Unity Catalog's open source one does.
 */
record ReadOnlyProfile(Backend backend) implements Function<Call, Reply> {
  @Override
  public Reply apply(Call call) {
    Reply reply = backend.answer(call);
    if (!call.isConfig()) {
      return reply;
    }
    ObjectNode json = reply.json();
    JsonNode all = json.path("endpoints");
    ArrayNode kept = json.putArray("endpoints");
    for (JsonNode endpoint : all) {
      if (endpoint.asText().matches("(GET|HEAD) .*")) {
        kept.add(endpoint);
      }
    }
    return reply.withBody(json);
  }
}
