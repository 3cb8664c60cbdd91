package dev.icetug.migrator.decommission;

import dev.icetug.core.location.Locations;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Finds the topmost folders in which every file is deletable. It is given the files in the order of
 * their locations.
 */
final class WholeFolders implements AutoCloseable {
  private static final class OpenFolder {
    final String location;
    boolean whole = true;

    OpenFolder(String location) {
      this.location = location;
    }
  }

  private final List<String> roots;
  private final Predicate<String> mustStay;
  private final Deque<OpenFolder> open = new ArrayDeque<>();
  private final SpillSorter whole = new SpillSorter();

  /** No folder above the {@code roots} is named. */
  WholeFolders(List<String> roots, Predicate<String> mustStay) {
    this.roots = roots;
    this.mustStay = mustStay;
  }

  void add(String file, boolean deletable) {
    while (!open.isEmpty() && !file.startsWith(open.element().location + "/")) {
      closeInnermost();
    }
    if (open.isEmpty()) {
      open.push(
          new OpenFolder(
              roots.stream()
                  .map(root -> root.replaceAll("/+$", ""))
                  .filter(root -> file.startsWith(root + "/"))
                  .findFirst()
                  .orElseThrow()));
    }
    for (int slash = file.indexOf('/', open.element().location.length() + 1);
        slash >= 0;
        slash = file.indexOf('/', slash + 1)) {
      open.push(new OpenFolder(file.substring(0, slash)));
    }
    open.element().whole &= deletable;
  }

  private void closeInnermost() {
    OpenFolder folder = open.pop();
    if (folder.whole
        && !Locations.path(folder.location).isEmpty()
        && !mustStay.test(folder.location)) {
      whole.add(new Packer().text(folder.location + "/").pack());
    } else if (!open.isEmpty()) {
      open.element().whole = false;
    }
  }

  /** Returns how many there are. */
  long finish(Consumer<String> action) {
    while (!open.isEmpty()) {
      closeInnermost();
    }
    long count = 0;
    String outer = null;
    for (byte[] record : whole) {
      String folder = new Unpacker(record).text();
      if (outer == null || !folder.startsWith(outer)) {
        outer = folder;
        action.accept(folder.substring(0, folder.length() - 1));
        count++;
      }
    }
    return count;
  }

  @Override
  public void close() {
    whole.close();
  }
}
