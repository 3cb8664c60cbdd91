package dev.icetug.upgrader.service;

import static dev.icetug.upgrader.service.Decisions.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.decommission.DecommissionReport;
import dev.icetug.migrator.decommission.DecommissionRequest;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.DecommissionOperation;
import dev.icetug.migrator.service.MigrateOperation;
import dev.icetug.migrator.service.MigrateRequest;
import dev.icetug.migrator.service.RepairOperation;
import dev.icetug.migrator.service.RepairRequest;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.upgrader.DowngradeRequest;
import dev.icetug.verifier.options.Equivalence;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an upgrade or a downgrade leaves in a table's folder does not keep that folder in use. */
class ChangedThenMovedTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "repaired and upgraded",
        "downgraded onto its recovery copy",
        "downgraded onto a repaired backup"
      })
  void theOldStorageIsFreed(String history) throws IOException {
    try (Site site = new Site(dir)) {
      site.create(2).append(1, 2).deleteByPosition(1);
      site.catalog("new");
      String folder = dir + "/second/db/t";
      CatalogPair source = new CatalogPair(site.spec("old"), Optional.empty(), Map.of());
      UpgradeRequest.Builder upgrade =
          UpgradeRequest.builder(source, TableQuery.builder().names(List.of(Site.NAME)).build())
              .apply(true);
      if (history.contains("repaired")) {
        Disk.copy(dir.resolve("old"), dir.resolve("second"));
        String repaired = repair(site, folder);
        if (history.equals("repaired and upgraded")) {
          site.catalog("old").dropTable(Site.NAME, false);
          site.catalog("old").registerTable(Site.NAME, repaired);
        }
      } else {
        upgrade.recoveryCopy(folder);
      }
      succeeded(site.upgrade(upgrade));
      if (history.startsWith("downgraded")) {
        DowngradeRequest back =
            DowngradeRequest.builder(
                    new CatalogPair(site.spec("old"), site.spec("old"), Map.of()),
                    TableRef.InCatalog.named(Site.NAME),
                    MappingSpec.to(folder))
                .build();
        assertThat(new DowngradeOperation(site.operation()).run(back).outcome().reason()).isEmpty();
      }
      CatalogPair both = new CatalogPair(site.spec("old"), site.spec("new"), Map.of());
      MappingSpec move =
          new MappingSpec(Optional.of(dir + "/second"), Optional.of(dir + "/new"), List.of());
      MigrateRequest cutover =
          new MigrateRequest(
              both,
              TableQuery.builder().build(),
              MoveSettings.builder(move).retireSource(true).build());
      assertThat(new MigrateOperation(site.operation()).run(cutover).succeeded()).isTrue();

      DecommissionReport verdict =
          new DecommissionOperation(site.operation())
              .run(DecommissionRequest.builder(both, Equivalence.of(move), dir + "/lists").build());

      assertThat(verdict.isSafe()).as("%s", verdict.holdings()).isTrue();
      Disk.remove(dir.resolve("old"));
      Disk.remove(dir.resolve("second"));
      assertThat(Reading.ids(site.catalog("new").loadTable(Site.NAME))).containsExactly(2L);
    }
  }

  private static String repair(Site site, String folder) {
    RepairRequest request =
        RepairRequest.builder(TableQuery.at(folder), MoveSettings.builder(MappingSpec.NONE).build())
            .build();
    return new RepairOperation(site.operation())
        .run(request)
        .tables()
        .get(0)
        .outcome()
        .targetMetadata()
        .orElseThrow();
  }
}
