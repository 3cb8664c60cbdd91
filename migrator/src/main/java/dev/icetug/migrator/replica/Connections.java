package dev.icetug.migrator.replica;

import dev.icetug.core.Cancellation;
import dev.icetug.core.Clock;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.core.Parallel;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The catalogs and stores of a run that lasts for months. They are connected to anew after a
 * failure, and every hour. Work that is under way finishes on the old connection.
 */
final class Connections implements AutoCloseable {
  private static final Duration LONGEST_USE = Duration.ofHours(1);

  /** One connection to both sides. Each user closes it once, and the last one disconnects. */
  static final class Connection implements AutoCloseable {
    private final StoragePair sides;
    private final Catalogs catalogs;
    private final Moment opened;
    private final AtomicInteger users = new AtomicInteger(1);

    private Connection(StoragePair sides, Catalogs catalogs, Moment opened) {
      this.opened = opened;
      this.sides = sides;
      this.catalogs = catalogs;
    }

    /** A setup caches what it reads of the catalogs, so each piece of work takes a new one. */
    MigrationSetup setup(MoveSettings request, Parallel parallel) {
      return MigrationSetup.of(sides, catalogs, request, parallel);
    }

    @Override
    public void close() {
      if (users.decrementAndGet() == 0) {
        catalogs.close();
        sides.close();
      }
    }
  }

  private final StoragePair sides;
  private final CatalogPair catalogs;
  private final Duration shortestUse;
  private final Clock clock;
  private @Nullable Connection current;
  private volatile boolean suspect;

  /** One table that keeps failing renews the connection no more often than {@code shortestUse}. */
  Connections(StoragePair sides, CatalogPair catalogs, Duration shortestUse, Clock clock) {
    this.clock = clock;
    this.sides = sides;
    this.catalogs = catalogs;
    this.shortestUse = shortestUse;
  }

  /** Connects if need be. If that fails, the old connection stays in use. */
  void renewIfDue() {
    if (!isDue()) {
      return;
    }
    StoragePair fresh = new StoragePair(sides.source().reconnected(), sides.target().reconnected());
    try {
      replaceWith(new Connection(fresh, catalogs.connect(fresh), clock.now()));
    } catch (RuntimeException e) {
      fresh.close();
      throw e;
    }
    suspect = false;
  }

  private synchronized boolean isDue() {
    return current == null
        || current.opened.plus(suspect ? shortestUse : LONGEST_USE).isBefore(clock.now());
  }

  private void replaceWith(@Nullable Connection next) {
    Connection old;
    synchronized (this) {
      old = current;
      current = next;
    }
    if (old != null) {
      old.close();
    }
  }

  /** The caller closes the result. */
  synchronized Connection use() {
    if (current == null) {
      throw Cancellation.failure();
    }
    current.users.incrementAndGet();
    return current;
  }

  void noteFailure(IcetugException failure) {
    if (failure.code().isOutage()) {
      suspect = true;
    }
  }

  @Override
  public void close() {
    replaceWith(null);
  }
}
