package dev.icetug.core.storage.s3;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.S3AEncryptionMethods;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.api.RequestFactory;
import org.apache.hadoop.fs.s3a.impl.AWSClientConfig;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequest;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.ServerSideEncryptionRule;

/** The connection to one bucket: S3A's client and settings, and what the store has refused. */
final class S3Bucket implements Closeable {
  static final int BAD_REQUEST = 400;
  static final int FORBIDDEN = 403;
  static final int NOT_FOUND = 404;
  static final int CONFLICT = 409;
  static final int PRECONDITION_FAILED = 412;
  static final int SERVER_ERROR = 500;
  static final int NOT_IMPLEMENTED = 501;

  private final S3AFileSystem fs;
  private final S3Client client;
  private final RequestFactory requests;
  private final AwsRetry retry;
  private final Map<Class<?>, OptionalHeaders> headersByRequest = new ConcurrentHashMap<>();

  private @Nullable Boolean setToEncrypt;

  S3Bucket(S3AFileSystem fs) {
    this.fs = fs;
    this.client = fs.getS3AInternals().getAmazonS3Client("icetug");
    this.requests = fs.createStoreContext().getRequestFactory();
    this.retry = new AwsRetry(fs.getConf());
  }

  /** Makes a request, and repeats it while the store is busy. */
  <T> T call(Function<S3Client, T> request) {
    return retry.call(() -> request.apply(client));
  }

  /**
   * Requests that carry the bucket's name or access point, its encryption, ACL and storage class.
   */
  RequestFactory requests() {
    return requests;
  }

  /** A store may take a header on one kind of request and refuse it on another. */
  OptionalHeaders headersOf(Class<? extends AwsRequest> request) {
    return headersByRequest.computeIfAbsent(request, unused -> new OptionalHeaders());
  }

  String name() {
    return fs.getBucket();
  }

  Configuration conf() {
    return fs.getConf();
  }

  /** Empty for AWS, which counts as one store since it copies across regions and accounts. */
  String endpoint() {
    String endpoint = conf().getTrimmed("fs.s3a.endpoint", "");
    return endpoint.endsWith("amazonaws.com") ? "" : endpoint;
  }

  boolean isAws() {
    return endpoint().isEmpty();
  }

  /** AWS encrypts every object. Another store is known to only if it is asked to. */
  boolean encrypts() {
    return isAws() || !conf().getTrimmed("fs.s3a.encryption.algorithm", "").isEmpty();
  }

  boolean isEncrypted(HeadObjectResponse object) {
    return isChosenEncryption(object.serverSideEncryptionAsString(), object.sseCustomerAlgorithm());
  }

  /**
   * Whether somebody asked for this encryption. AWS gives SSE-S3 to every object, and decrypts it
   * for whoever may read the object, so there it does not count.
   */
  boolean isChosenEncryption(@Nullable String algorithm, @Nullable String customerAlgorithm) {
    if (customerAlgorithm != null) {
      return true;
    }
    return algorithm != null && !(algorithm.equals("AES256") && isAws());
  }

  /** Whether the settings or the bucket's default ask for new objects to be encrypted. */
  synchronized boolean isSetToEncrypt() {
    if (setToEncrypt == null) {
      setToEncrypt =
          fs.getS3EncryptionAlgorithm() != S3AEncryptionMethods.NONE || encryptsByDefault();
    }
    return setToEncrypt;
  }

  private boolean encryptsByDefault() {
    try {
      return call(s3 -> s3.getBucketEncryption(request -> request.bucket(fs.getBucket())))
          .serverSideEncryptionConfiguration()
          .rules()
          .stream()
          .map(ServerSideEncryptionRule::applyServerSideEncryptionByDefault)
          .anyMatch(rule -> rule != null && isChosenEncryption(rule.sseAlgorithmAsString(), null));
    } catch (S3Exception e) {
      // The bucket has no default, or the store will not say.
      if (e.statusCode() < SERVER_ERROR || e.statusCode() == NOT_IMPLEMENTED) {
        return false;
      }
      throw e;
    }
  }

  /** For a request whose work at the store grows with the object. */
  void allowLongWait(AwsRequest.Builder request) {
    long millis =
        conf()
            .getTimeDuration(
                "fs.s3a.connection.part.upload.timeout",
                TimeUnit.MINUTES.toMillis(15),
                TimeUnit.MILLISECONDS);
    AWSClientConfig.setRequestTimeout(request, Duration.ofMillis(millis));
  }

  Optional<HeadObjectResponse> head(String key) {
    return head(requests.newHeadObjectRequestBuilder(key).build());
  }

  Optional<HeadObjectResponse> head(HeadObjectRequest request) {
    try {
      return Optional.of(call(s3 -> s3.headObject(request)));
    } catch (S3Exception e) {
      if (e.statusCode() == NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Under KMS this needs the right to decrypt, which {@link #head(String)} does not. */
  Optional<HeadObjectResponse> headWithChecksums(String key) {
    return head(requests.newHeadObjectRequestBuilder(key).checksumMode("ENABLED").build());
  }

  static String errorCode(AwsServiceException refusal) {
    return refusal.awsErrorDetails() == null
        ? ""
        : Objects.requireNonNullElse(refusal.awsErrorDetails().errorCode(), "");
  }

  @Override
  public void close() throws IOException {
    fs.close();
  }
}
