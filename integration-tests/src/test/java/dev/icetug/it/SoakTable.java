package dev.icetug.it;

import dev.icetug.testkit.BusyWriter;
import dev.icetug.testkit.TestTable;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.iceberg.catalog.TableIdentifier;

/** One table of a soak, with the writer of its source and the reader of its replica. */
final class SoakTable {
  /**
   * The writer waits when it is this many commits ahead, so that a slow machine cannot leave the
   * replica behind for ever. It is more than the metadata log holds.
   */
  private static final int LONGEST_LEAD = 8;

  private final TableIdentifier name;
  private final TestTable original;
  private final BusyWriter writer;
  private final SoakReader reader;
  private final Lock writing = new ReentrantLock();
  private final Lock reading = new ReentrantLock();
  private long versionsReplicated;
  private int lead;

  SoakTable(TableIdentifier name, int format, long seed, Soak.Site source, Soak.Site target) {
    Map<String, String> properties =
        Map.of(
            "format-version", "" + format,
            "write.metadata.delete-after-commit.enabled", "true",
            "write.metadata.previous-versions-max", "3");
    String location = source.root() + "/db/" + name.name();
    this.name = name;
    this.original =
        new TestTable(
            source
                .catalog()
                .createTable(name, TestTable.SCHEMA, TestTable.BY_REGION, location, properties));
    this.writer = new BusyWriter(original, seed, 0);
    this.reader = new SoakReader(target, name);
  }

  /** Commits once, unless the writer has to rest. */
  void write(SoakLog log) {
    long replicated = log.count("replicated", name);
    if (replicated > versionsReplicated) {
      versionsReplicated = replicated;
      lead = 0;
    }
    if (lead < LONGEST_LEAD) {
      unlessHeld(
          writing,
          () -> {
            writer.step();
            lead++;
          });
    }
  }

  /**
   * Commits until the source has deleted its present metadata files. A mended file of a server logs
   * none of that server's older ones, and those are rightly kept while their original exists.
   */
  void outliveMetadataLog() {
    for (int commit = 0; commit < 4; commit++) {
      original.set("soak.commit", "" + commit);
    }
  }

  /** Reads the replica once, unless the reader has to rest. */
  void read() {
    unlessHeld(reading, reader::read);
  }

  private static void unlessHeld(Lock lock, Runnable step) {
    if (lock.tryLock()) {
      try {
        step.run();
      } finally {
        lock.unlock();
      }
    }
  }

  /** The writer rests while another thread holds this. */
  Lock writing() {
    return writing;
  }

  /** The reader rests while another thread holds this. */
  Lock reading() {
    return reading;
  }

  TableIdentifier name() {
    return name;
  }

  TestTable original() {
    return original;
  }

  BusyWriter writer() {
    return writer;
  }

  SoakReader reader() {
    return reader;
  }
}
