package dev.icetug.migrator;

import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.CatalogSpec;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.LocalRestServer;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A {@link Lake} whose target catalog icetug reaches through a REST server. */
final class RestLake implements AutoCloseable {
  final Lake lake;
  final LocalRestServer server;

  RestLake(Path root, boolean registers) {
    this.lake = new Lake(root);
    this.server = new LocalRestServer(lake.target, registers);
  }

  /** By default the client repeats a failed load for half a minute. */
  private Optional<CatalogSpec> rest() {
    Map<String, String> properties = new HashMap<>(server.properties());
    properties.put("rest.client.max-retries", "1");
    return Optional.of(CatalogSpec.defined("new", properties));
  }

  CatalogPair catalogs() {
    return new CatalogPair(Optional.of(lake.spec("old")), rest(), Map.of());
  }

  Lake.Run migrate(Flag... flags) {
    return lake.migrate(catalogs(), Lake.all(), lake.request(flags));
  }

  /**
   * Loses the reply to a commit and refuses every later call, which ends the run as a kill does.
   */
  Lake.Run migrateUntilCommit(int last) {
    return untilCommit(last, this::migrate);
  }

  Lake.Run untilCommit(int last, Supplier<Lake.Run> run) {
    AtomicInteger left = new AtomicInteger(last);
    server.setHook(
        (call, done) -> {
          if (call.equals("commit") && done) {
            left.decrementAndGet();
          }
          if (left.get() <= 0) {
            throw new SecurityException("The run is gone");
          }
        });
    try {
      return run.get();
    } finally {
      server.setHook((call, done) -> {});
    }
  }

  Lake.Run moveInPlace(Flag... flags) {
    return lake.migrate(new CatalogPair(rest(), rest(), Map.of()), Lake.all(), lake.request(flags));
  }

  Lake.Run failBack(Flag... flags) {
    MoveSettings.Builder request =
        MoveSettings.builder(
            new MappingSpec(
                Optional.of(lake.root + "/new"), Optional.of(lake.root + "/old"), List.of()));
    Stream.of(flags).forEach(flag -> flag.turnOn(request));
    return lake.migrate(
        new CatalogPair(rest(), Optional.of(lake.spec("old")), Map.of()), Lake.all(), request);
  }

  Verification verify(VerifyOptions.Level level, VerifyOptions.ComparisonMode mode) {
    VerifyOptions options = VerifyOptions.builder(lake.mappings()).level(level).mode(mode).build();
    return new FleetVerifyOperation(lake.operations())
        .run(FleetVerifyRequest.builder(Lake.all(), options).catalogs(catalogs()).build())
        .tables()
        .get(0)
        .verification()
        .orElseThrow();
  }

  /** Deletes the state folders, and the marks beside the tables' metadata too. */
  void loseEveryRecord() throws IOException {
    lake.loseState();
    for (Path mark : Disk.find(lake.root.resolve("new"), "icetug-served")) {
      Files.delete(mark);
    }
  }

  @Override
  public void close() {
    server.close();
    lake.close();
  }
}
