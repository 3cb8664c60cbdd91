package dev.icetug.migrator.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.storage.hadoop.TimeLimit;
import dev.icetug.core.storage.s3.AwsRetry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.aws.AssumeRoleAwsClientFactory;
import org.apache.iceberg.aws.AwsClientFactories;
import org.apache.iceberg.exceptions.ForbiddenException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/** Sends JSON requests to one AWS service, signed with a catalog's credentials for S3. */
final class SignedClient implements AutoCloseable {
  private static final int FORBIDDEN = 403;
  private static final int TOO_MANY_REQUESTS = 429;
  private static final int SERVER_ERROR = 500;

  /** An answer that asking again would not change. */
  record Reply(int status, byte[] body) {
    boolean succeeded() {
      return status / 100 == 2;
    }

    /** The body of a reply that succeeded. Any other is thrown. */
    JsonObject json() {
      if (!succeeded()) {
        throw new IllegalStateException(describe());
      }
      try {
        return body.length == 0 ? new JsonObject() : Json.parse(body);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private String describe() {
      return "status %d, %s".formatted(status, new String(body, UTF_8).strip());
    }
  }

  private final String service;
  private final String region;
  private final URI endpoint;
  private final TimeLimit limit;
  private final AwsRetry retry;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** It makes no request. Iceberg works out its credentials from keys, a provider or a role. */
  private final S3Client credentialsHolder;

  SignedClient(
      String service,
      String region,
      URI endpoint,
      Map<String, String> properties,
      Configuration conf) {
    this.limit = TimeLimit.of(conf);
    this.retry = new AwsRetry(conf);
    this.service = service;
    this.region = region;
    this.endpoint = endpoint;
    Map<String, String> forClient = new HashMap<>(properties);
    if (properties.containsKey("client.assume-role.arn")) {
      forClient.putIfAbsent("client.factory", AssumeRoleAwsClientFactory.class.getName());
      forClient.putIfAbsent("client.assume-role.region", region);
    }
    this.credentialsHolder = AwsClientFactories.from(forClient).s3();
  }

  /** {@code path} is encoded already. */
  Reply get(String path, Map<String, String> query) {
    SdkHttpRequest.Builder request = request(SdkHttpMethod.GET, path);
    query.forEach(request::putRawQueryParameter);
    return sendUntilAnswered(request.build(), new byte[0]);
  }

  /** A request whose answer is lost is sent again, and may then conflict with itself. */
  Reply put(String path, JsonObject body) {
    return sendUntilAnswered(
        request(SdkHttpMethod.PUT, path).putHeader("Content-Type", "application/json").build(),
        Json.bytes(body));
  }

  private SdkHttpRequest.Builder request(SdkHttpMethod method, String path) {
    return SdkHttpRequest.builder().method(method).uri(endpoint).encodedPath(path);
  }

  private Reply sendUntilAnswered(SdkHttpRequest request, byte[] body) {
    Reply reply = retry.call(() -> send(request, body));
    if (reply.status() == FORBIDDEN) {
      throw new ForbiddenException("%s", reply.describe());
    }
    return reply;
  }

  private Reply send(SdkHttpRequest request, byte[] body) {
    HttpResponse<byte[]> response = exchange(signed(request, body));
    Reply reply = new Reply(response.statusCode(), response.body());
    if (reply.status() == TOO_MANY_REQUESTS || reply.status() >= SERVER_ERROR) {
      throw AwsServiceException.builder()
          .statusCode(reply.status())
          .message(reply.describe())
          .build();
    }
    return reply;
  }

  /** The time limit of Java's client would end with the headers of the reply. */
  private HttpResponse<byte[]> exchange(HttpRequest request) {
    Future<HttpResponse<byte[]>> response =
        http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
    try {
      return response.get(limit.millis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw SdkClientException.create(
          "no reply", new HttpTimeoutException("the request timed out"));
    } catch (ExecutionException e) {
      throw SdkClientException.create("the request failed", e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("the request was interrupted", e);
    } finally {
      response.cancel(true);
    }
  }

  private HttpRequest signed(SdkHttpRequest request, byte[] body) {
    AwsCredentialsIdentity identity =
        CompletableFutureUtils.joinLikeSync(
            credentialsHolder.serviceClientConfiguration().credentialsProvider().resolveIdentity());
    SdkHttpRequest signed =
        AwsV4HttpSigner.create()
            .sign(
                signing ->
                    signing
                        .identity(identity)
                        .request(request)
                        .payload(ContentStreamProvider.fromByteArray(body))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region))
            .request();
    HttpRequest.Builder result =
        HttpRequest.newBuilder(signed.getUri())
            .method(signed.method().name(), HttpRequest.BodyPublishers.ofByteArray(body));
    signed.forEachHeader(
        (name, values) -> {
          // Java's client writes the same Host header by itself, and refuses to be given one.
          if (!name.equalsIgnoreCase("Host")) {
            values.forEach(value -> result.header(name, value));
          }
        });
    return result.build();
  }

  @Override
  public void close() {
    credentialsHolder.close();
  }
}
