package dev.icetug.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.icetug.migrator.catalog.HiveClients;
import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.TestTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.hive.HiveCatalog;

/** Runs icetug's command line in this process. */
public final class Cli {
  public static final Path ROOT = Path.of(System.getProperty("icetug.root")).normalize();

  private static final ObjectMapper JSON = new ObjectMapper();

  public record Run(int exit, String out, String err) {
    public Run exits(int expected) {
      assertThat(exit).as("exit code of a run that printed:%n%s%s", out, err).isEqualTo(expected);
      assertThat(err).doesNotContain("\n  at ", "failed unexpectedly");
      return this;
    }

    public Run says(String... phrases) {
      assertThat(out + err).contains(phrases);
      return this;
    }

    /** The code of the error that stopped the command, or else its first table. */
    public Run failsWith(String code) {
      JsonNode error = json().has("error") ? json().path("error") : table().path("error");
      assertThat(error.path("code").asText()).as(out).isEqualTo(code);
      return this;
    }

    public JsonNode json() {
      try {
        return JSON.readTree(out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    public JsonNode table(String name) {
      return json()
          .path("tables")
          .valueStream()
          .filter(table -> table.path("name").asText().equals(name))
          .findFirst()
          .orElseThrow(() -> new AssertionError("No table " + name + " in " + out));
    }

    public JsonNode table() {
      return json().at("/tables/0");
    }

    /** The codes of a verification's findings. */
    public Set<String> codes() {
      return new TreeSet<>(json().path("findings").findValuesAsText("code"));
    }
  }

  private Cli() {}

  /** Each argument is text, a path, or a list of them. */
  public static Run run(Object... args) {
    return runIn(Map.of(), args);
  }

  public static Run runIn(Map<String, String> environment, Object... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exit =
        Icetug.run(
            words(args),
            environment,
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8));
    return new Run(exit, out.toString(UTF_8), err.toString(UTF_8));
  }

  public static List<String> words(Object... args) {
    return Arrays.stream(args)
        .flatMap(
            arg ->
                arg instanceof List<?> list
                    ? words(list.toArray()).stream()
                    : arg instanceof Object[] array
                        ? words(array).stream()
                        : Stream.of(arg.toString()))
        .toList();
  }

  /** The command for a JVM of its own, for tests of heap, login and being killed. */
  public static ProcessBuilder process(List<String> jvmOptions, Object... args) {
    return new ProcessBuilder(
        words(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-XX:+UseSerialGC",
            jvmOptions,
            "-cp",
            System.getProperty("java.class.path"),
            Icetug.class.getName(),
            args));
  }

  public static Run finish(ProcessBuilder command, Path scratch)
      throws IOException, InterruptedException {
    Path out = Files.createTempFile(scratch, "out", ".txt");
    Path err = Files.createTempFile(scratch, "err", ".txt");
    return new Run(
        command.redirectOutput(out.toFile()).redirectError(err.toFile()).start().waitFor(),
        Files.readString(out),
        Files.readString(err));
  }

  /** Migrates a table, and returns its new metadata file. */
  public static String migrate(TestTable table, Object target, Object... more) {
    return run("migrate", "-l", table.metadataFile(), "-t", target, "--json", more)
        .exits(0)
        .table()
        .path("target_metadata")
        .asText();
  }

  public static Run verify(TestTable source, Object target, Object... more) {
    return run("verify", "--source", source.metadataFile(), "--target", target, "--json", more);
  }

  public static List<String> options(String option, Map<String, String> settings) {
    return settings.entrySet().stream()
        .flatMap(setting -> Stream.of(option, setting.getKey() + "=" + setting.getValue()))
        .toList();
  }

  public static String definition(String name, Map<String, String> properties) {
    return properties.entrySet().stream()
        .map(property -> name + "." + property.getKey() + "=" + property.getValue() + "\n")
        .collect(Collectors.joining());
  }

  public static Map<String, String> jdbc(Path folder) {
    return Map.of(
        "type",
        "jdbc",
        "uri",
        "jdbc:sqlite:" + folder.resolve("catalog.db") + "?busy_timeout=30000&synchronous=off",
        "warehouse",
        folder + "/unused",
        "jdbc.schema-version",
        "V1");
  }

  public static Catalog connect(String name, Map<String, String> properties) {
    Map<String, String> local = new HashMap<>(properties);
    local.put("io-impl", DiskFileIO.class.getName());
    Catalog catalog = CatalogUtil.buildIcebergCatalog(name, local, new Configuration());
    if (catalog instanceof HiveCatalog hive) {
      // Iceberg's own client cannot load a table from Hive 4.
      HiveClients.installIn(hive, 2);
    }
    return catalog;
  }
}
