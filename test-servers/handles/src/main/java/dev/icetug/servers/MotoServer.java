package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Moto, which imitates Glue and S3 on one port. {@code ICETUG_MOTO} names its binary. */
public final class MotoServer implements AutoCloseable {
  private static final ServerBinary BINARY = new ServerBinary("moto_server", "ICETUG_MOTO");

  private final ServerProcess process;
  private final URI uri;

  private MotoServer(ServerProcess process, URI uri) {
    this.process = process;
    this.uri = uri;
  }

  public static boolean available() {
    return BINARY.available();
  }

  public static MotoServer start(Path folder) throws IOException {
    int port = Loopback.freePort();
    URI uri = Loopback.http(port);
    List<String> arguments = List.of("--host", Loopback.HOST, "--port", String.valueOf(port));
    return new MotoServer(
        BINARY.start(folder, arguments, Map.of(), uri.resolve("/moto-api/data.json")), uri);
  }

  public URI uri() {
    return uri;
  }

  /** Its S3 side, which starts with no buckets. */
  public S3Endpoint s3() {
    return new S3Endpoint(uri, "moto-user", "moto-secret");
  }

  /** A Glue catalog. No property carries its keys, so the client needs {@link #environment} too. */
  public Map<String, String> catalogProperties(String warehouse) {
    Map<String, String> properties = new HashMap<>(s3().fileIoProperties());
    properties.put("type", "glue");
    properties.put("glue.endpoint", uri.toString());
    properties.put("warehouse", warehouse);
    return Map.copyOf(properties);
  }

  public Map<String, String> environment() {
    return s3().environment();
  }

  public Path log() {
    return process.log();
  }

  @Override
  public void close() {
    process.close();
  }
}
