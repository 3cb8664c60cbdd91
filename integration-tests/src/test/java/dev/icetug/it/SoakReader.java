package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.BusyWriter;
import dev.icetug.testkit.Reading;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;

/** Reads one replica with Iceberg's library, and notes every version that it finds. */
final class SoakReader {
  private record Sighting(long snapshotId, List<Long> ids) {}

  private final Soak.Site target;
  private final TableIdentifier name;
  private final Set<Sighting> sightings = new HashSet<>();
  private boolean registered;

  SoakReader(Soak.Site target, TableIdentifier name) {
    this.target = target;
    this.name = name;
  }

  void read() {
    Instant began = Instant.now();
    try {
      Table table = target.catalog().loadTable(name);
      registered = true;
      for (String file : Reading.reachable(table)) {
        assertThat(file).startsWith(target.root());
        boolean needed = !file.endsWith("metadata.json");
        if (needed && !table.io().newInputFile(file).exists()) {
          throw new NotFoundException("%s is missing", file);
        }
      }
      sightings.add(new Sighting(BusyWriter.currentSnapshotOf(table), Reading.ids(table)));
    } catch (NoSuchTableException notRegistered) {
      assertThat(registered).as("whether a reader has found %s before", name).isFalse();
    } catch (RuntimeException e) {
      // A reader that outlasts the grace period may lose its files.
      if (began.plus(Soak.GRACE).isAfter(Instant.now())) {
        throw e;
      }
    }
  }

  /** Returns how many versions it has found. */
  int assertEveryVersionCameFrom(BusyWriter writer) {
    assertThat(sightings)
        .allSatisfy(
            seen -> assertThat(writer.idsOfSnapshot(seen.snapshotId())).contains(seen.ids()));
    return sightings.size();
  }
}
