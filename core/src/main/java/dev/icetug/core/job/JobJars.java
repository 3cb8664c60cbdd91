package dev.icetug.core.job;

import dev.icetug.core.TemporaryFolder;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.location.Locations;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Finds the jars that a job needs and a stock Hadoop cluster lacks. */
public final class JobJars {
  private static final List<String> S3 =
      List.of(
          "org/apache/hadoop/fs/s3a/",
          "software/amazon/",
          "org/reactivestreams/",
          "dev/failsafe/",
          "org/apache/hc/");
  private static final List<String> OZONE = List.of("org/apache/hadoop/fs/ozone/");

  private JobJars() {}

  /**
   * The entries of the class path that hold one of the packages, or a connector for one of the
   * stores.
   */
  static List<Path> holding(List<String> packages, Collection<String> addresses) {
    List<String> wanted = new ArrayList<>(packages);
    if (addresses.stream().anyMatch(LocationNormalizer::isS3)) {
      wanted.addAll(S3);
    }
    if (addresses.stream().map(Locations::scheme).anyMatch(List.of("ofs", "o3fs")::contains)) {
      wanted.addAll(OZONE);
    }
    return Stream.concat(
            Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toAbsolutePath()),
            loadedJars())
        .distinct()
        .filter(entry -> holds(entry, wanted))
        .map(entry -> Files.isDirectory(entry) ? pack(entry) : entry)
        .toList();
  }

  /** Under {@code hadoop jar}, icetug and the jars inside it are on a loader of their own. */
  private static Stream<Path> loadedJars() {
    return JobJars.class.getClassLoader() instanceof URLClassLoader loader
        ? Stream.of(loader.getURLs())
            .filter(url -> url.getProtocol().equals("file"))
            .map(url -> Path.of(URI.create(url.toString())))
            .filter(Files::isRegularFile)
        : Stream.empty();
  }

  private static boolean holds(Path entry, List<String> packages) {
    if (!Files.isRegularFile(entry)) {
      return packages.stream().anyMatch(name -> Files.isDirectory(entry.resolve(name)));
    }
    try (ZipFile jar = new ZipFile(entry.toFile())) {
      return jar.stream().anyMatch(file -> packages.stream().anyMatch(file.getName()::startsWith));
    } catch (IOException notAJar) {
      return false;
    }
  }

  /** A folder of classes, as a build or an IDE has them, cannot be shipped as it is. */
  private static Path pack(Path classes) {
    try {
      Path jar = Files.createTempFile("icetug-classes-", ".jar");
      jar.toFile().deleteOnExit();
      try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar));
          Stream<Path> files = Files.walk(classes)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          out.putNextEntry(new ZipEntry(classes.relativize(file).toString()));
          Files.copy(file, out);
        }
      }
      return jar;
    } catch (IOException e) {
      throw TemporaryFolder.failure(e);
    }
  }
}
