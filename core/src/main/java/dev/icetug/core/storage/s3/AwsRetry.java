package dev.icetug.core.storage.s3;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * Repeats a request to S3 or S3 Tables after the AWS client's own attempts, which end within
 * seconds. S3A does that above the client too, so its settings give the limits.
 */
public final class AwsRetry {

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);
  private static final Set<Integer> SERVER_FAULTS = Set.of(500, 502, 504);
  private static final Set<String> CONFLICTS =
      Set.of("ConditionalRequestConflict", "OperationAborted");

  private final FailsafeExecutor<Object> executor;

  /** A store that has never answered is more likely misconfigured than busy. */
  private volatile boolean answered;

  public AwsRetry(Configuration conf) {
    this.executor =
        Failsafe.with(
            List.of(Throttling.policy(conf, Throttling::sleep), afterPassingFaults(conf)));
  }

  private RetryPolicy<Object> afterPassingFaults(Configuration conf) {
    Duration first =
        Duration.ofMillis(
            Math.max(1, conf.getTimeDuration("fs.s3a.retry.interval", 500, TimeUnit.MILLISECONDS)));
    return RetryPolicy.builder()
        .handleIf((result, failure) -> failure != null && isPassingFault(failure))
        .withMaxRetries(conf.getInt("fs.s3a.retry.limit", 7))
        .withBackoff(first, Collections.max(List.of(LONGEST_PAUSE, first.multipliedBy(2))))
        .withJitter(0.25)
        .build();
  }

  public <T> T call(Supplier<T> request) {
    return executor.get(
        () -> {
          try {
            T reply = request.get();
            answered = true;
            return reply;
          } catch (AwsServiceException e) {
            answered = true;
            throw e;
          }
        });
  }

  private boolean isPassingFault(Throwable failure) {
    if (failure instanceof AwsServiceException refusal) {
      return SERVER_FAULTS.contains(refusal.statusCode())
          || CONFLICTS.contains(S3Bucket.errorCode(refusal));
    }
    boolean noReply =
        failure instanceof ApiCallTimeoutException
            || failure instanceof ApiCallAttemptTimeoutException
            || (failure instanceof SdkClientException && failure.getCause() instanceof IOException);
    return noReply && answered;
  }
}
