package dev.icetug.servers.hadoop;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The jars of a Hadoop installation: this JVM's, less those that only a mini cluster needs. */
final class StockClasspath {
  private static final Pattern TEST_ONLY =
      Pattern.compile(
          ".*-tests\\.jar|(hadoop-mini|junit|hamcrest|mockito|byte-buddy|icetug|jspecify).*");

  private StockClasspath() {}

  /** Links the jars into a folder, and returns the classpath entry for it. */
  static String link(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry);
      String name = jar.getFileName().toString();
      if (name.endsWith(".jar") && !TEST_ONLY.matcher(name).matches()) {
        Files.deleteIfExists(folder.resolve(name));
        Files.createSymbolicLink(folder.resolve(name), jar);
      }
    }
    return folder + "/*";
  }
}
