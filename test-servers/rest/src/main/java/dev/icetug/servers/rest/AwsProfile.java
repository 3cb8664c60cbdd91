package dev.icetug.servers.rest;

import java.util.function.Function;

/**
 * What the REST endpoints of S3 Tables and Glue are reported to do: list no endpoints, and have one
 * level of namespaces.
 */
record AwsProfile(Backend backend) implements Function<Call, Reply> {
  @Override
  public Reply apply(Call call) {
    if (call.query().contains("parent=")) {
      return Reply.error(400, "BadRequestException", "Multipart namespaces are not supported.");
    }
    Reply reply = backend.answer(call);
    return call.isConfig() ? reply.withBody(reply.json().without("endpoints")) : reply;
  }
}
