package dev.icetug.migrator.catalog;

import dev.icetug.core.Clock;
import dev.icetug.core.Moment;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.NoSuchLockException;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.TException;
import org.slf4j.LoggerFactory;

/** The exclusive lock that Iceberg's writers take on a Hive table while they commit. */
final class HiveTableLock implements AutoCloseable {
  private static final String AGENT_PREFIX = "icetug-";
  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /** icetug holds a lock for two calls, so one that it has held this long is a killed run's. */
  private static final Duration ABANDONED = Duration.ofSeconds(20);

  private final IMetaStoreClient client;
  private final TableIdentifier table;
  private final String agent = AGENT_PREFIX + UUID.randomUUID();

  HiveTableLock(IMetaStoreClient client, TableIdentifier table) {
    this.client = client;
    this.table = table;
  }

  void acquire() throws TException {
    LockComponent component =
        new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, table.namespace().level(0));
    component.setTablename(table.name());
    LockRequest request =
        new LockRequest(List.of(component), System.getProperty("user.name"), "icetug");
    request.setAgentInfo(agent);
    Moment asked = Clock.SYSTEM.now();
    Map<Long, Moment> firstSeen = new HashMap<>();
    LockResponse lock = client.lock(request);
    while (lock.getState() != LockState.ACQUIRED) {
      if (lock.getState() != LockState.WAITING
          || Clock.SYSTEM.now().isAfter(asked.plus(PATIENCE))) {
        throw new TException("another client holds the table's lock");
      }
      releaseAbandoned(firstSeen);
      LockSupport.parkNanos(PAUSE.toNanos());
      lock = client.checkLock(lock.getLockid());
    }
  }

  /** A metastore without its housekeeping thread never expires a lock. */
  private void releaseAbandoned(Map<Long, Moment> firstSeen) throws TException {
    for (ShowLocksResponseElement other : locks()) {
      String holder = String.valueOf(other.getAgentInfo());
      if (holder.startsWith(AGENT_PREFIX) && !holder.equals(agent)) {
        Moment seen = firstSeen.computeIfAbsent(other.getLockid(), id -> Clock.SYSTEM.now());
        if (Clock.SYSTEM.now().isAfter(seen.plus(ABANDONED))) {
          release(other.getLockid());
        }
      }
    }
  }

  private List<ShowLocksResponseElement> locks() throws TException {
    ShowLocksRequest request = new ShowLocksRequest();
    request.setDbname(table.namespace().level(0));
    request.setTablename(table.name());
    return Objects.requireNonNullElse(client.showLocks(request).getLocks(), List.of());
  }

  private void release(long id) throws TException {
    try {
      client.unlock(id);
    } catch (NoSuchLockException gone) {
      LoggerFactory.getLogger(HiveTableLock.class).debug("Lock {} has expired", id, gone);
    }
  }

  /** Finds the lock by its agent, because the reply that gave its id may have been lost. */
  @Override
  public void close() throws TException {
    for (ShowLocksResponseElement lock : locks()) {
      if (agent.equals(lock.getAgentInfo())) {
        release(lock.getLockid());
      }
    }
  }
}
