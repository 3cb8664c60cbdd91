package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.core.location.Locations;
import dev.icetug.it.FileDamage.Victim;
import dev.icetug.it.FileDamage.Way;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.Reading;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;

/**
 * The replica of one table. It can be damaged, and followed as a replication catches up or mends
 * it.
 *
 * @param status what {@code status --json} says of the table
 */
record SoakReplica(
    SoakTable table, Soak.Site source, Soak.Site target, SoakLog log, Supplier<JsonNode> status) {
  /** The table's writer rests meanwhile, so that no new version makes the file needless. */
  void isMended(Victim victim, Way way) throws IOException {
    table.writing().lock();
    table.reading().lock();
    try {
      // A table without rows may have no data file.
      if (table.writer().ids().isEmpty()) {
        table.writer().step();
      }
      awaitNewestVersion();
      FileDamage damage = FileDamage.plan(replica(), victim, way);
      if (victim == Victim.DATA_FILE && way == Way.DELETED) {
        inflictWhileTheSourceLacksIt(damage);
      } else {
        inflictAndAwaitNotice(damage);
      }
      // A check has seen the damage, so the first "current" must come after the mending.
      Eventually.holds(() -> assertCurrent(status.get()));
      assertMended(damage);
    } finally {
      table.reading().unlock();
      table.writing().unlock();
    }
  }

  private Table replica() {
    return target.catalog().loadTable(table.name());
  }

  void awaitNewestVersion() {
    String newest = Locations.name(table.original().metadataFile());
    Eventually.holds(
        () -> {
          JsonNode now = status.get();
          assertCurrent(now);
          assertThat(now.path("source_metadata").asText()).endsWith(newest);
          assertThat(replica().refs()).isEqualTo(table.original().table().refs());
        });
  }

  private void assertCurrent(JsonNode now) {
    assertThat(now.path("replica").asText()).as("%s", log.text()).isEqualTo("current");
  }

  private void inflictAndAwaitNotice(FileDamage damage) throws IOException {
    SoakLog afterwards = log.fromNow();
    damage.inflict();
    afterwards.await("table-damaged", table.name(), Locations.name(damage.file()));
  }

  /** Other damage may be mended before {@code status} can be asked. This cannot. */
  private void inflictWhileTheSourceLacksIt(FileDamage damage) throws IOException {
    FileIO io = table.original().table().io();
    String original = damage.file().replace(target.root(), source.root());
    io.deleteFile(original);
    inflictAndAwaitNotice(damage);
    assertThat(status.get().path("replica").asText()).isIn("damaged", "unconfirmed");
    FileDamage.write(io, original, damage.sound());
  }

  private void assertMended(FileDamage damage) throws IOException {
    Table replica = replica();
    if (Reading.metadataFile(replica).equals(damage.file())) {
      // A file that a REST server wrote comes back with the same meaning, but not the same bytes.
      assertThat(damage.isStillThere())
          .as("whether the damage is left, after%n%s", log.text())
          .isFalse();
    } else if (!damage.file().endsWith("metadata.json")) {
      assertThat(FileDamage.read(damage.io(), damage.file()))
          .as("%s", log.text())
          .isEqualTo(damage.sound());
    }
    Table original = table.original().table();
    assertThat(replica.refs()).isEqualTo(original.refs());
    assertThat(replica.snapshots()).hasSameSizeAs(original.snapshots());
    assertThat(Reading.ids(replica)).isEqualTo(table.writer().ids());
  }
}
