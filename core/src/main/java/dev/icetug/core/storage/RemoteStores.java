package dev.icetug.core.storage;

import dev.icetug.core.location.Locations;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Connects to each remote filesystem once. Loading this class loads Hadoop. */
final class RemoteStores implements Closeable {
  private final Configuration conf;
  private final Map<String, Store> byRoot = new HashMap<>();

  RemoteStores(StoreSettings settings) {
    this.conf = HadoopSettings.load(settings);
  }

  synchronized Store storeFor(String address) throws IOException {
    String root = address.substring(0, Locations.pathStart(address));
    Store store = byRoot.get(root);
    if (store == null) {
      store = new HadoopStore(address, conf);
      byRoot.put(root, store);
    }
    return store;
  }

  @Override
  public synchronized void close() throws IOException {
    for (Store store : byRoot.values()) {
      store.close();
    }
    byRoot.clear();
  }
}
