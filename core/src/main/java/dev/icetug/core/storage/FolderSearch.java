package dev.icetug.core.storage;

import java.util.List;
import java.util.Optional;

/** Looks for names in a folder that may hold too many files to be listed for every change. */
public record FolderSearch(Storage storage, String folder) {
  /** The names of all its children, or nothing if it has {@code limit} of them or more. */
  public Optional<List<String>> namesIfFewerThan(int limit) {
    List<String> names =
        storage.call("list", folder, (store, address) -> store.firstNames(address, limit));
    return names.size() < limit ? Optional.of(names.stream().sorted().toList()) : Optional.empty();
  }

  /** Whether {@link #namesStartingWith} costs the same however many other files there are. */
  public boolean findsByPrefix() {
    return storage.call("list", folder, (store, address) -> store.findsByPrefix());
  }

  /** The names of the children that begin with any of the prefixes. */
  public List<String> namesStartingWith(List<String> prefixes) {
    return storage.call(
        "list", folder, (store, address) -> store.namesStartingWith(address, prefixes));
  }
}
