package dev.icetug.core.storage.s3;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.Store;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * One bucket. S3A supplies the client, with its credentials and encryption, but the requests are
 * made here: S3A's own calls alter keys, cost extra listings, and cannot copy between buckets.
 */
public final class S3Store implements Store {
  private static final int PAGE = 1000;

  private final S3Bucket bucket;
  private final Map<S3Store, ServerSideCopies> copiesByOrigin = new ConcurrentHashMap<>();

  public S3Store(FileSystem connected) {
    this.bucket = new S3Bucket((S3AFileSystem) connected);
  }

  static String key(String address) {
    return Locations.storedPath(address).replaceFirst("^/", "");
  }

  /** Iceberg's S3FileIO writes an {@code s3a://} key with doubled slashes as it stands. */
  private static List<String> keysToRead(String address) {
    return Stream.of(key(address), Locations.path(address).replaceFirst("^/", ""))
        .distinct()
        .filter(key -> !key.isEmpty() && !key.endsWith("/"))
        .toList();
  }

  private static Optional<HeadObjectResponse> find(
      String address, Function<String, Optional<HeadObjectResponse>> head) {
    for (String key : keysToRead(address)) {
      Optional<HeadObjectResponse> found = head.apply(key);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** A folder is only a prefix here, so it is never found. */
  @Override
  public Optional<FileInfo> stat(String address) {
    return find(address, bucket::head)
        .map(
            object ->
                S3Objects.info(key(address), object).withEncryption(bucket.isEncrypted(object)));
  }

  @Override
  public SeekableInput open(String address) throws IOException {
    for (String key : keysToRead(address)) {
      try {
        return S3Input.open(bucket, key);
      } catch (S3Exception e) {
        if (S3Bucket.errorCode(e).equals("InvalidObjectState")) {
          throw IcetugException.archived(address).causedBy(e);
        }
        if (e.statusCode() != S3Bucket.NOT_FOUND) {
          throw e;
        }
      }
    }
    throw new NoSuchFileException(address);
  }

  @Override
  public void list(String address, Consumer<FileInfo> child) {
    listPages(
        address,
        "",
        page -> {
          page.forEach(child);
          return true;
        });
  }

  @Override
  public Optional<List<FileInfo>> listCheaply(String address, int limit) {
    List<FileInfo> children = new ArrayList<>();
    listPages(
        address,
        "",
        page -> {
          children.addAll(page);
          return children.size() <= limit;
        });
    return children.size() > limit ? Optional.empty() : Optional.of(children);
  }

  @Override
  public List<String> firstNames(String address, int limit) {
    List<String> names = new ArrayList<>();
    listPages(
        address,
        "",
        page -> {
          page.forEach(child -> names.add(child.name()));
          return names.size() < limit;
        });
    return names.subList(0, Math.min(limit, names.size()));
  }

  @Override
  public List<String> namesStartingWith(String address, List<String> prefixes) {
    List<String> names = new ArrayList<>();
    for (String prefix : prefixes) {
      listPages(
          address,
          prefix,
          page -> {
            page.forEach(child -> names.add(child.name()));
            return true;
          });
    }
    return names;
  }

  @Override
  public boolean findsByPrefix() {
    return true;
  }

  /**
   * Lists the children whose names begin with {@code start}, for as long as {@code wantsMore} says
   * so of each page.
   */
  private void listPages(String address, String start, Predicate<List<FileInfo>> wantsMore) {
    String folder = key(Locations.trim(address));
    String prefix = folder.isEmpty() ? "" : folder + "/";
    ListObjectsV2Request.Builder request =
        bucket.requests().newListObjectsV2RequestBuilder(prefix + start, "/", PAGE);
    while (true) {
      List<FileInfo> children = new ArrayList<>();
      ListObjectsV2Response page = bucket.call(s3 -> s3.listObjectsV2(request.build()));
      for (S3Object object : page.contents()) {
        if (!object.key().endsWith("/")) {
          children.add(S3Objects.info(object));
        }
      }
      for (CommonPrefix inner : page.commonPrefixes()) {
        String name = inner.prefix().substring(prefix.length()).replace("/", "");
        if (!name.isEmpty()) {
          children.add(new FileInfo(name, true, 0, "", ""));
        }
      }
      if (!wantsMore.test(children)
          || page.nextContinuationToken() == null
          || page.nextContinuationToken().isEmpty()) {
        return;
      }
      request.continuationToken(page.nextContinuationToken());
    }
  }

  @Override
  public PendingFile create(String address, WriteMode mode) {
    return new S3Upload(new ObjectWrite(bucket, key(address), mode));
  }

  @Override
  public void delete(String address) {
    try {
      bucket.call(
          s3 ->
              s3.deleteObject(
                  bucket.requests().newDeleteObjectRequestBuilder(key(address)).build()));
    } catch (S3Exception e) {
      // Ozone's gateway has real folders, and refuses to delete one that holds files.
      if (e.statusCode() != S3Bucket.NOT_FOUND
          && (e.statusCode() == S3Bucket.FORBIDDEN || listCheaply(address, 0).isPresent())) {
        throw e;
      }
    }
  }

  @Override
  public List<Checksum> checksums(String address) {
    List<Checksum> all = new ArrayList<>();
    find(address, bucket::headWithChecksums)
        .ifPresent(
            object -> {
              S3Objects.etag(S3Objects.info(key(address), object)).ifPresent(all::add);
              // Other servers than AWS may send an upload's checksum header back unchecked.
              S3Checksum.in(object)
                  .map(S3Checksum::comparable)
                  .map(sum -> new Checksum(sum.algorithm(), sum.hex(), !bucket.isAws()))
                  .ifPresent(all::add);
            });
    return all;
  }

  @Override
  public Optional<Checksum> checksumIn(FileInfo known) {
    return S3Objects.etag(known);
  }

  @Override
  public Optional<FileVersion> version(String address, FileInfo known) {
    return S3Objects.trustedVersion(known.version());
  }

  @Override
  public boolean encryptsNewFile(String address) {
    return bucket.isSetToEncrypt();
  }

  /** A bucket whose versioning is suspended names the version "null". */
  @Override
  public boolean keepsVersions(String address) {
    return find(address, bucket::head)
        .map(HeadObjectResponse::versionId)
        .filter(id -> !id.equals("null"))
        .isPresent();
  }

  @Override
  public Optional<FileInfo> copyFrom(
      Store from, String source, String address, WriteMode mode, RunContext context)
      throws IOException {
    if (!(from instanceof S3Store origin)) {
      return Optional.empty();
    }
    return copiesByOrigin
        .computeIfAbsent(origin, unused -> new ServerSideCopies(origin.bucket))
        .copy(source, new ObjectWrite(bucket, key(address), mode), context);
  }

  @Override
  public void close() throws IOException {
    bucket.close();
  }
}
