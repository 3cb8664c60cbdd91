package dev.icetug.core.storage.s3;

import dev.icetug.core.Parallel;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.storage.hadoop.HadoopSettings;
import dev.icetug.core.storage.s3.OptionalHeaders.Header;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import software.amazon.awssdk.services.s3.model.ChecksumType;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.CopyPartResult;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.Tagging;
import software.amazon.awssdk.services.s3.model.TaggingDirective;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;

/**
 * Has the store copy one version of one object. The copy gets the source's parts and its kind of
 * checksum, so that the two can be compared without a download.
 */
final class ObjectCopy {
  private static final long SMALLEST_PART = 5 << 20;
  private static final long LARGEST_REQUEST = 5L << 30;
  private static final String THRESHOLD = "fs.s3a.multipart.threshold";
  private static final String PART_SIZE = "fs.s3a.multipart.size";

  private final S3Bucket origin;

  /**
   * Names the source as a request must: by its access point, and with its SSE-C key, if it has
   * those.
   */
  private final HeadObjectRequest source;

  private final HeadObjectResponse original;
  private final ObjectWrite write;
  private final S3Bucket bucket;
  private final Optional<String> algorithm;

  ObjectCopy(S3Bucket origin, String sourceKey, HeadObjectResponse original, ObjectWrite write) {
    this.origin = origin;
    this.source = origin.requests().newHeadObjectRequestBuilder(sourceKey).build();
    this.original = original;
    this.write = write;
    this.bucket = write.bucket();
    this.algorithm =
        S3Checksum.algorithmFor(bucket, S3Checksum.in(original).map(S3Checksum::algorithm));
  }

  FileInfo run(Parallel parallel) throws IOException {
    Set<Header> wanted = algorithm.isPresent() ? Set.of(Header.CHECKSUM) : Set.of();
    OptionalLong partBytes = partBytes();
    if (partBytes.isEmpty()) {
      write.publish(CopyObjectRequest.class, wanted, this::copyWhole);
    } else {
      // Without encryption the ETags of equal parts agree, and many stores cannot copy parts into
      // an upload that has a checksum.
      Set<Header> forParts = bucket.encrypts() ? wanted : Set.of();
      try (MultipartUpload upload =
          bucket
              .headersOf(UploadPartCopyRequest.class)
              .send(forParts, headers -> copyParts(headers, partBytes.getAsLong(), parallel))) {
        upload.complete(Optional.empty());
      }
    }
    return bucket
        .head(write.key())
        .filter(copy -> copy.contentLength().equals(original.contentLength()))
        .map(copy -> S3Objects.info(write.key(), copy))
        .orElseThrow(() -> new IOException("the store's copy does not have the source's length"));
  }

  /** Empty for a copy in one request. */
  private OptionalLong partBytes() {
    long size = original.contentLength();
    Configuration conf = bucket.conf();
    if (!HadoopSettings.isSetByUser(conf, THRESHOLD)
        && !HadoopSettings.isSetByUser(conf, PART_SIZE)) {
      int parts = S3Objects.parts(S3Objects.info(source.key(), original));
      if (parts == 0 && size <= LARGEST_REQUEST) {
        return OptionalLong.empty();
      }
      long first = parts == 0 ? 0 : firstPartBytes();
      boolean allowed = first >= (parts == 1 ? 1 : SMALLEST_PART) && first <= LARGEST_REQUEST;
      if (allowed && countParts(first) == parts) {
        return OptionalLong.of(first);
      }
    }
    if (size <= Math.min(LARGEST_REQUEST, conf.getLongBytes(THRESHOLD, 128 << 20))) {
      return OptionalLong.empty();
    }
    long smallest = Math.max(SMALLEST_PART, size / MultipartUpload.MAX_PARTS + 1);
    return OptionalLong.of(Math.max(smallest, conf.getLongBytes(PART_SIZE, 64 << 20)));
  }

  /** Zero if the store does not say. */
  private long firstPartBytes() {
    try {
      return origin
          .head(source.toBuilder().partNumber(1).build())
          .map(HeadObjectResponse::contentLength)
          .orElse(0L);
    } catch (S3Exception unsupported) {
      return 0;
    }
  }

  private int countParts(long partBytes) {
    return Math.toIntExact((original.contentLength() + partBytes - 1) / partBytes);
  }

  /**
   * A caller that may not read tags is told of none, and then must not ask for them to be copied.
   */
  private boolean hasTags() {
    return original.tagCount() != null && original.tagCount() > 0;
  }

  private String copyWhole(Set<Header> headers) {
    // The source's own encryption key and storage class are not for the target to inherit.
    HeadObjectResponse nothingInherited = HeadObjectResponse.builder().metadata(Map.of()).build();
    CopyObjectRequest.Builder request =
        bucket
            .requests()
            .newCopyObjectRequestBuilder(source.key(), write.key(), nothingInherited)
            .sourceBucket(source.bucket())
            .copySourceIfMatch(original.eTag())
            .copySourceSSECustomerAlgorithm(source.sseCustomerAlgorithm())
            .copySourceSSECustomerKey(source.sseCustomerKey())
            .copySourceSSECustomerKeyMD5(source.sseCustomerKeyMD5())
            .storageClass(bucket.requests().getStorageClass())
            .metadata(write.metadata())
            .taggingDirective(hasTags() ? TaggingDirective.COPY : TaggingDirective.REPLACE)
            .checksumAlgorithm(headers.contains(Header.CHECKSUM) ? algorithm.orElseThrow() : null)
            .ifNoneMatch(ObjectWrite.condition(headers));
    bucket.allowLongWait(request);
    return bucket.call(s3 -> s3.copyObject(request.build())).copyObjectResult().eTag();
  }

  private MultipartUpload copyParts(Set<Header> headers, long partBytes, Parallel parallel) {
    MultipartUpload upload =
        new MultipartUpload(
            write, uploadRequest(headers.contains(Header.CHECKSUM) ? algorithm : Optional.empty()));
    try {
      parallel.forEach(
          IntStream.rangeClosed(1, countParts(partBytes)).boxed().toList(),
          number -> copyPart(upload, number, partBytes));
      return upload;
    } catch (RuntimeException e) {
      try (upload) {
        throw e;
      }
    }
  }

  private CreateMultipartUploadRequest uploadRequest(Optional<String> checksum) {
    CreateMultipartUploadRequest.Builder request = MultipartUpload.request(write, checksum);
    Optional<S3Checksum> ofSource = S3Checksum.in(original);
    if (ofSource.isPresent()
        && ofSource.get().isOfParts()
        && checksum.equals(Optional.of(ofSource.get().algorithm()))) {
      request.checksumType(ChecksumType.COMPOSITE);
    }
    if (hasTags()) {
      request.tagging(
          Tagging.builder()
              .tagSet(
                  origin
                      .call(
                          s3 ->
                              s3.getObjectTagging(
                                  tags -> tags.bucket(source.bucket()).key(source.key())))
                      .tagSet())
              .build());
    }
    return request.build();
  }

  private void copyPart(MultipartUpload upload, int number, long partBytes) {
    HeadObjectRequest target = bucket.requests().newHeadObjectRequestBuilder(write.key()).build();
    long start = (number - 1) * partBytes;
    UploadPartCopyRequest.Builder request =
        UploadPartCopyRequest.builder()
            .sourceBucket(source.bucket())
            .sourceKey(source.key())
            .copySourceIfMatch(original.eTag())
            .copySourceSSECustomerAlgorithm(source.sseCustomerAlgorithm())
            .copySourceSSECustomerKey(source.sseCustomerKey())
            .copySourceSSECustomerKeyMD5(source.sseCustomerKeyMD5())
            .destinationBucket(target.bucket())
            .destinationKey(target.key())
            .sseCustomerAlgorithm(target.sseCustomerAlgorithm())
            .sseCustomerKey(target.sseCustomerKey())
            .sseCustomerKeyMD5(target.sseCustomerKeyMD5())
            .uploadId(upload.id())
            .partNumber(number);
    // S3 refuses a range of a small object.
    if (partBytes < original.contentLength()) {
      request.copySourceRange(
          "bytes=" + start + "-" + (Math.min(original.contentLength(), start + partBytes) - 1));
    }
    bucket.allowLongWait(request);
    CopyPartResult part = bucket.call(s3 -> s3.uploadPartCopy(request.build())).copyPartResult();
    upload.add(number, part.eTag(), S3Checksum.in(part));
  }
}
