package dev.icetug.servers;

import java.net.URI;
import java.util.Map;

/** An S3 server and its credentials, in the forms that different clients take. */
public record S3Endpoint(URI uri, String accessKey, String secretKey) {
  public static final String REGION = "us-east-1";

  /** The same store, reached through a proxy. */
  public S3Endpoint through(RecordingProxy proxy) {
    return new S3Endpoint(proxy.uri(), accessKey, secretKey);
  }

  /** Hadoop settings for {@code s3a://}. */
  public Map<String, String> s3aSettings() {
    return Map.of(
        "fs.s3a.endpoint",
        uri.toString(),
        "fs.s3a.endpoint.region",
        REGION,
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.connection.ssl.enabled",
        "false",
        // The default chain ends at the EC2 metadata address.
        "fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key",
        accessKey,
        "fs.s3a.secret.key",
        secretKey);
  }

  /** Properties for Iceberg's S3FileIO, which are also what a REST catalog vends. */
  public Map<String, String> fileIoProperties() {
    return Map.of(
        "s3.endpoint", uri.toString(),
        "s3.path-style-access", "true",
        "s3.access-key-id", accessKey,
        "s3.secret-access-key", secretKey,
        "client.region", REGION);
  }

  /** Variables that keep every AWS client of a child process on this server. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ENDPOINT_URL", uri.toString(),
        "AWS_REGION", REGION,
        "AWS_ACCESS_KEY_ID", accessKey,
        "AWS_SECRET_ACCESS_KEY", secretKey,
        "AWS_EC2_METADATA_DISABLED", "true");
  }
}
