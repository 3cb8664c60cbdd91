package dev.icetug.servers;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** MinIO, an S3 server that checks signatures. {@code ICETUG_MINIO} names its binary. */
public final class MinioServer implements AutoCloseable {
  /** The one key of its key service. */
  public static final String KMS_KEY = "lake-key";

  private static final ServerBinary BINARY = new ServerBinary("minio", "ICETUG_MINIO");

  private final ServerProcess process;
  private final S3Endpoint s3;

  private MinioServer(ServerProcess process, S3Endpoint s3) {
    this.process = process;
    this.s3 = s3;
  }

  public static boolean available() {
    return BINARY.available();
  }

  /** MinIO wants an access key of at least 3 characters and a secret key of at least 8. */
  public static MinioServer start(
      Path folder, String accessKey, String secretKey, String... buckets) throws IOException {
    Path data = Files.createDirectories(folder.resolve("data"));
    for (String bucket : buckets) {
      Files.createDirectories(data.resolve(bucket));
    }
    URI uri = Loopback.http(Loopback.freePort());
    ServerProcess process =
        BINARY.start(
            folder,
            List.of("server", "--address", uri.getAuthority(), "--certs-dir", "certs", "data"),
            Map.of(
                "MINIO_ROOT_USER",
                accessKey,
                "MINIO_ROOT_PASSWORD",
                secretKey,
                "MINIO_KMS_SECRET_KEY",
                KMS_KEY + ":" + Base64.getEncoder().encodeToString(new byte[32]),
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off"),
            uri.resolve("/minio/health/cluster"));
    return new MinioServer(process, new S3Endpoint(uri, accessKey, secretKey));
  }

  public S3Endpoint s3() {
    return s3;
  }

  /** What an S3A client needs. */
  public Map<String, String> settings() {
    return s3.s3aSettings();
  }

  public Path log() {
    return process.log();
  }

  @Override
  public void close() {
    process.close();
  }
}
