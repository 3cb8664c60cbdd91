package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.Parallel;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.CatalogSpec;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.move.Preflight;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.view.ViewMigration;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.FaultyFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.view.ViewOperations;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The work for views grows no faster than their number. */
class ManyViewsTest {
  private static final AtomicInteger CALLS = new AtomicInteger();

  @TempDir Path dir;

  /** Counts the loads and listings of views. */
  public static final class CountingCatalog extends JdbcCatalog {
    @Override
    protected ViewOperations newViewOps(TableIdentifier view) {
      CALLS.incrementAndGet();
      return super.newViewOps(view);
    }

    @Override
    public List<TableIdentifier> listViews(Namespace namespace) {
      List<TableIdentifier> views = super.listViews(namespace);
      CALLS.addAndGet(views.size());
      return views;
    }
  }

  /** Each view reads the one before it. */
  private ViewLake chainOf(int count) throws IOException {
    ViewLake views = new ViewLake(Files.createDirectory(dir.resolve("lake" + count)));
    for (int i = 0; i < count; i++) {
      views.view("v" + i, "SELECT * FROM " + (i == 0 ? "t" : "v" + (i - 1))).create();
    }
    return views;
  }

  private CatalogSpec counting(int count, String name) {
    Map<String, String> properties =
        new HashMap<>(FaultyCatalog.properties(dir.resolve("lake" + count).resolve(name + ".db")));
    properties.put("catalog-impl", CountingCatalog.class.getName());
    return CatalogSpec.defined(name, properties);
  }

  /** The calls to catalogs and stores of a first run and of a second one. */
  private int callsToReplicate(int count) throws IOException {
    try (ViewLake views = chainOf(count)) {
      Lake lake = views.lake.withFaultyFolders("old/db", "new/db");
      CatalogPair catalogs =
          new CatalogPair(
              Optional.of(counting(count, "old")), Optional.of(counting(count, "new")), Map.of());
      ReplicateRequest request =
          ReplicateRequest.builder(Lake.all(), lake.request().build())
              .catalogs(catalogs)
              .rounds(1)
              .build();
      CALLS.set(0);
      for (int run = 0; run < 2; run++) {
        Replicator.Status status =
            FaultyFileSystem.with(
                (call, path) -> CALLS.incrementAndGet(),
                () ->
                    new ReplicateOperation(lake.operations())
                        .prepare(request, event -> {})
                        .run(List.of()));
        assertThat(status.tables())
            .hasSize(count + 1)
            .allMatch(table -> table.phase() == Phase.CURRENT);
      }
      return CALLS.get();
    }
  }

  @Test
  void threeTimesTheViewsTakeAtMostThreeTimesTheCalls() throws IOException {
    assertThat(callsToReplicate(18)).isLessThanOrEqualTo(3 * callsToReplicate(6));
  }

  @Test
  void aViewAsksOnlyAboutWhatItReads() throws IOException {
    int count = 12;
    try (ViewLake views = chainOf(count)) {
      views.view("odd", "SELECT 'unclosed FROM V3").create();
      OperationContext operation = views.lake.operations();
      try (Catalogs catalogs = operation.connect(views.lake.catalogs())) {
        Parallel parallel = operation.context().parallel();
        MigrationSetup setup =
            MigrationSetup.of(operation.sides(), catalogs, views.request().build(), parallel);
        StateStore states =
            StateStore.forFleet(operation.sides(), views.lake.mappings(), Optional.empty());
        List<TableIdentifier> names =
            Stream.concat(
                    Stream.of("odd"),
                    IntStream.range(0, count).mapToObj(i -> "v" + (count - 1 - i)))
                .map(Lake::id)
                .toList();
        List<ResolvedView> resolved = new ArrayList<>();
        for (TableIdentifier name : names) {
          resolved.add(
              (ResolvedView)
                  new Preflight(setup, states)
                      .resolve(new TableRef.InCatalog(name, false), operation.context()));
        }
        ViewMigration migration = new ViewMigration(setup, states, names, parallel);
        List<TableIdentifier> asked = new ArrayList<>();

        resolved.forEach(view -> migration.firstReadOf(view, name -> !asked.add(name)));

        assertThat(asked).hasSize(count);
        assertThat(migration.inOrder(resolved))
            .hasSize(count)
            .element(4)
            .isEqualTo(List.of(resolved.get(0), resolved.get(count - 4)));
      }
    }
  }
}
