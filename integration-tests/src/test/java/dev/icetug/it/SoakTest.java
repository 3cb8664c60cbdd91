package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.cli.Cli;
import dev.icetug.cli.Icetug;
import dev.icetug.servers.HadoopCluster;
import dev.icetug.servers.HiveMetastore;
import dev.icetug.servers.InterceptingProxy;
import dev.icetug.servers.MinioServer;
import dev.icetug.servers.RestCatalogServer;
import dev.icetug.servers.S3Endpoint;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.FaultyFileSystem;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@Tag("slow")
class SoakTest {
  @Nested
  class OnLocalDisk extends Soak {
    private Optional<SmallDisk> disk;

    private Site site(String name) {
      Path file = dir.resolve(name + ".db");
      return new Site(
          dir + "/" + name,
          FaultyCatalog.connectDirectly(name, file),
          FaultyCatalog.properties(file));
    }

    @Override
    Site startSource() {
      return site("old");
    }

    @Override
    Site startTarget() throws IOException {
      disk = SmallDisk.linkedAs(dir.resolve("new"));
      disk.ifPresent(servers::add);
      return site("new");
    }

    @Override
    List<String> storeOptions() {
      return List.of(
          "--mount",
          dir + "/new=" + FaultyFileSystem.ROOT + dir + "/new",
          "-D",
          FaultyFileSystem.SETTING);
    }

    @Override
    ProcessBuilder process(List<String> args) throws IOException {
      ProcessBuilder command = super.process(args);
      List<String> words = command.command();
      int main = words.indexOf(Icetug.class.getName());
      List<String> changed = new ArrayList<>(words.subList(0, main));
      changed.addAll(List.of(WithOutages.class.getName(), dir.toString()));
      changed.addAll(args);
      return command.command(changed);
    }

    @Override
    List<Fault> faults() {
      return List.of(new Injected(Outage.STORE), new Injected(Outage.CATALOG), new FullDisk());
    }

    private class Injected implements Fault {
      private final Outage outage;

      Injected(Outage outage) {
        this.outage = outage;
      }

      @Override
      public void begin() throws IOException {
        Files.createFile(dir.resolve(outage.name()));
      }

      @Override
      public void assertHasStruck(SoakLog log) {
        assertThat(log.text()).contains(outage.reason);
      }

      @Override
      public void end() throws IOException {
        Files.delete(dir.resolve(outage.name()));
      }
    }

    /** The disk is really filled where the machine allows a small one. */
    private final class FullDisk implements Fault {
      private final Injected injected = new Injected(Outage.FULL_DISK);

      @Override
      public void begin() throws IOException {
        if (disk.isEmpty()) {
          injected.begin();
        }
      }

      /** It fills the disk each time, because icetug frees space as it prunes. */
      @Override
      public void assertHasStruck(SoakLog log) {
        disk.ifPresent(SmallDisk::fill);
        injected.assertHasStruck(log);
        assertThat(status(NAMES.get(0)).path("replica").asText()).isNotEqualTo("current");
      }

      @Override
      public void end() throws IOException {
        if (disk.isEmpty()) {
          injected.end();
        } else {
          disk.get().free();
        }
      }
    }

    @Override
    Set<String> filesUnder(String folder) throws IOException {
      return Disk.find(Path.of(folder), "").stream()
          .map(Path::toString)
          .collect(Collectors.toSet());
    }
  }

  private enum Outage {
    STORE("the store reset the connection"),
    CATALOG("the catalog reset the connection"),
    FULL_DISK("No space left on device");

    final String reason;

    Outage(String reason) {
      this.reason = reason;
    }
  }

  /**
   * Runs icetug with the outage that a file in a folder names. One call in three fails, or on a
   * full disk every write.
   */
  static final class WithOutages {
    private WithOutages() {}

    public static void main(String[] args) {
      Random random = new Random(1);
      Predicate<Outage> isOn = kind -> Files.exists(Path.of(args[0], kind.name()));
      Predicate<Outage> strikes = isOn.and(kind -> random.nextInt(3) == 0);
      FaultyFileSystem.with(
          (call, path) -> {
            if (strikes.test(Outage.STORE)) {
              throw new IOException(Outage.STORE.reason);
            }
            if (call.equals("write") && isOn.test(Outage.FULL_DISK)) {
              throw new IOException(Outage.FULL_DISK.reason);
            }
          },
          () ->
              FaultyCatalog.with(
                  (call, done) -> {
                    if (strikes.test(Outage.CATALOG)) {
                      throw new IllegalStateException(Outage.CATALOG.reason);
                    }
                  },
                  () -> {
                    Icetug.main(Arrays.copyOfRange(args, 1, args.length));
                    return true;
                  }));
    }
  }

  @Nested
  @EnabledIfEnvironmentVariable(named = "ICETUG_MINIO", matches = ".+")
  class FromHdfsAndHiveToMinioAndRest extends Soak {
    private HadoopCluster hdfs;
    private MinioServer minio;
    private InterceptingProxy storeProxy;
    private InterceptingProxy catalogProxy;

    private <T extends AutoCloseable> T started(T server) {
      servers.add(server);
      return server;
    }

    @Override
    Site startSource() throws IOException {
      hdfs = started(HadoopCluster.startHdfs(dir.resolve("hdfs")));
      String root = hdfs.uri() + "/warehouse";
      HiveMetastore hive = started(HiveMetastore.start(dir.resolve("hive"), root, hdfs.settings()));
      Configuration conf = new Configuration();
      hdfs.settings().forEach(conf::set);
      return new Site(
          root,
          CatalogUtil.buildIcebergCatalog("old", hive.catalogProperties(), conf),
          hive.catalogProperties());
    }

    @Override
    Site startTarget() throws IOException {
      minio =
          started(
              MinioServer.start(dir.resolve("minio"), "soak-access", "soak-secret-value", "lake"));
      String root = "s3a://lake/replica";
      RestCatalogServer rest =
          started(
              RestCatalogServer.reference(root)
                  .reaching(minio.settings())
                  .start(dir.resolve("rest")));
      storeProxy = started(new InterceptingProxy(minio.s3().uri()));
      catalogProxy = started(new InterceptingProxy(rest.uri()));
      Map<String, String> direct = new HashMap<>(rest.catalogProperties());
      direct.putAll(minio.s3().fileIoProperties());
      direct.put("io-impl", S3FileIO.class.getName());
      return new Site(
          root,
          CatalogUtil.buildIcebergCatalog("new", direct, new Configuration()),
          Map.of("type", "rest", "uri", catalogProxy.uri()));
    }

    @Override
    List<String> storeOptions() {
      S3Endpoint s3 =
          new S3Endpoint(
              URI.create(storeProxy.uri()), minio.s3().accessKey(), minio.s3().secretKey());
      return Cli.words(Cli.options("-D", hdfs.settings()), Cli.options("-D", s3.s3aSettings()));
    }

    @Override
    List<Fault> faults() {
      return List.of(new Cut(storeProxy), new Cut(catalogProxy), new Silence(catalogProxy));
    }

    @Override
    Set<String> filesUnder(String folder) {
      Set<String> files = new HashSet<>();
      try (S3FileIO io = new S3FileIO()) {
        io.initialize(minio.s3().fileIoProperties());
        io.listPrefix(folder + "/").forEach(file -> files.add(file.location()));
      }
      return files;
    }
  }

  /**
   * Every request loses its connection. The clients repeat some, so icetug may have nothing to say.
   */
  private record Cut(InterceptingProxy proxy, AtomicInteger requests) implements Soak.Fault {
    Cut(InterceptingProxy proxy) {
      this(proxy, new AtomicInteger());
    }

    @Override
    public void begin() {
      requests.set(0);
      proxy.intercept(
          bytes -> {
            requests.incrementAndGet();
            throw new IOException("outage");
          });
    }

    @Override
    public void assertHasStruck(SoakLog log) {
      assertThat(requests).hasValueGreaterThan(3);
    }

    @Override
    public void end() {
      proxy.intercept(bytes -> {});
    }
  }

  /** Requests arrive, commits among them, and their connections never carry anything again. */
  private record Silence(InterceptingProxy proxy) implements Soak.Fault {
    @Override
    public void begin() {
      proxy.silenceAfter(bytes -> true);
    }

    @Override
    public void assertHasStruck(SoakLog log) {
      assertThat(proxy.silenced()).isPositive();
      assertThat(log.text()).contains("timed out");
    }

    @Override
    public void end() {
      proxy.silenceAfter(bytes -> false);
    }
  }
}
