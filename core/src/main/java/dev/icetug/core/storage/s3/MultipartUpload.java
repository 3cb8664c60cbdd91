package dev.icetug.core.storage.s3;

import dev.icetug.core.io.WriteConflictException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.hadoop.fs.s3a.impl.PutObjectOptions;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ChecksumType;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** An object that is written in parts. Closing it before it is complete discards them. */
final class MultipartUpload implements AutoCloseable {
  static final int MAX_PARTS = 10_000;

  private final ObjectWrite write;
  private final S3Bucket bucket;
  private final CreateMultipartUploadResponse started;
  private final Map<Integer, CompletedPart> parts = new ConcurrentSkipListMap<>();
  private boolean completed;

  /** Starts the upload. The request comes from {@link #request}. */
  MultipartUpload(ObjectWrite write, CreateMultipartUploadRequest request) {
    this.write = write;
    this.bucket = write.bucket();
    this.started = bucket.call(s3 -> s3.createMultipartUpload(request));
  }

  /** With an algorithm, it asks for a checksum of the whole object where there can be one. */
  static CreateMultipartUploadRequest.Builder request(
      ObjectWrite write, Optional<String> algorithm) {
    try {
      return write
          .bucket()
          .requests()
          .newMultipartUploadRequestBuilder(write.key(), PutObjectOptions.defaultOptions())
          .metadata(write.metadata())
          .checksumAlgorithm(algorithm.orElse(null))
          .checksumType(
              algorithm.filter(S3Checksum::combines).isPresent() ? ChecksumType.FULL_OBJECT : null);
    } catch (IOException turnedOff) {
      throw new UncheckedIOException(turnedOff);
    }
  }

  String id() {
    return started.uploadId();
  }

  /** Safe for concurrent use. */
  void add(int number, String etag, Optional<S3Checksum> checksum) {
    CompletedPart.Builder part = CompletedPart.builder().partNumber(number).eTag(etag);
    checksum.ifPresent(sum -> sum.addTo(part));
    parts.put(number, part.build());
  }

  /**
   * Publishes the object, and returns its ETag.
   *
   * @param whole the checksum that the store should find for all parts together
   */
  String complete(Optional<S3Checksum> whole) throws IOException {
    CompleteMultipartUploadRequest.Builder request =
        bucket
            .requests()
            .newCompleteMultipartUploadRequestBuilder(
                write.key(), id(), List.copyOf(parts.values()), PutObjectOptions.defaultOptions());
    bucket.allowLongWait(request);
    // S3 wants a customer's key here too once an upload has checksums, and S3A does not know of
    // ours.
    HeadObjectRequest keyed = bucket.requests().newHeadObjectRequestBuilder(write.key()).build();
    request
        .sseCustomerAlgorithm(keyed.sseCustomerAlgorithm())
        .sseCustomerKey(keyed.sseCustomerKey())
        .sseCustomerKeyMD5(keyed.sseCustomerKeyMD5());
    if (whole.isPresent() && started.checksumType() == ChecksumType.FULL_OBJECT) {
      whole.get().addTo(request.checksumType(ChecksumType.FULL_OBJECT));
    }
    String etag =
        write.publish(
            CompleteMultipartUploadRequest.class,
            Set.of(),
            headers ->
                bucket.call(
                    s3 ->
                        completeOnce(
                            s3, request.ifNoneMatch(ObjectWrite.condition(headers)).build())));
    completed = true;
    return etag;
  }

  /** After a conflict the parts are gone, as they are after a success whose reply was lost. */
  private static String completeOnce(S3Client s3, CompleteMultipartUploadRequest request) {
    try {
      return s3.completeMultipartUpload(request).eTag();
    } catch (S3Exception e) {
      if (e.statusCode() == S3Bucket.CONFLICT || e.statusCode() == S3Bucket.NOT_FOUND) {
        throw new WriteConflictException(e);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    if (completed) {
      return;
    }
    try {
      bucket.call(
          s3 ->
              s3.abortMultipartUpload(
                  bucket
                      .requests()
                      .newAbortMultipartUploadRequestBuilder(write.key(), id())
                      .build()));
    } catch (S3Exception e) {
      if (e.statusCode() != S3Bucket.NOT_FOUND) {
        throw e;
      }
    }
  }
}
