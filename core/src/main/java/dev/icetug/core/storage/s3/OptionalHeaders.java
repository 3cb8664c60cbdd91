package dev.icetug.core.storage.s3;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Learns which of the headers that guard a write a store refuses, for one kind of request. */
final class OptionalHeaders {
  enum Header {
    /** Older stores refuse S3's own checksums. */
    CHECKSUM,
    /** Directory buckets refuse Content-MD5. */
    MD5,
    /**
     * Older stores refuse If-None-Match. Callers look for the file first, so only a race then goes
     * unnoticed.
     */
    CONDITION
  }

  /** A refusal does not say which header is meant, so these are left out in turn. */
  private static final List<Set<Header>> SUSPECTS =
      List.of(
          Set.of(Header.CHECKSUM),
          Set.of(Header.MD5),
          Set.of(Header.CONDITION),
          Set.of(Header.CHECKSUM, Header.CONDITION));

  private final Set<Header> refused = ConcurrentHashMap.newKeySet();

  /** Makes a request with as many of the wanted headers as the store takes. */
  <T> T send(Set<Header> wanted, Function<Set<Header>, T> request) {
    Set<Header> headers = without(wanted, refused);
    try {
      return request.apply(headers);
    } catch (S3Exception refusal) {
      for (Set<Header> suspects : SUSPECTS) {
        if (headers.containsAll(suspects) && mayMean(refusal, suspects)) {
          try {
            T reply = request.apply(without(headers, suspects));
            refused.addAll(suspects);
            return reply;
          } catch (S3Exception again) {
            if (!isAboutHeaders(again)) {
              throw again;
            }
          }
        }
      }
      throw refusal;
    }
  }

  private static boolean mayMean(S3Exception refusal, Set<Header> suspects) {
    return refusal.statusCode() == S3Bucket.NOT_IMPLEMENTED
        || (isAboutHeaders(refusal) && suspects.equals(Set.of(Header.CHECKSUM)));
  }

  /** Never a mismatch of a checksum, which means that bytes were damaged on their way. */
  private static boolean isAboutHeaders(S3Exception refusal) {
    return refusal.statusCode() == S3Bucket.NOT_IMPLEMENTED
        || (refusal.statusCode() == S3Bucket.BAD_REQUEST
            && Set.of("InvalidArgument", "InvalidRequest", "NotImplemented")
                .contains(S3Bucket.errorCode(refusal)));
  }

  private static Set<Header> without(Set<Header> headers, Set<Header> unwanted) {
    Set<Header> rest = new HashSet<>(headers);
    rest.removeAll(unwanted);
    return rest;
  }
}
