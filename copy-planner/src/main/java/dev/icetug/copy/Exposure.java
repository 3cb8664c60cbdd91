package dev.icetug.copy;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.io.FileAttributes;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Attributes;
import dev.icetug.core.storage.StoragePair;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/**
 * Warns when more users can read a copy than can read its source. It looks at one file of each
 * folder.
 */
final class Exposure {
  private static final Set<Attribute> ACCESS =
      Set.of(Attribute.MODE, Attribute.GROUP, Attribute.ACL);
  private static final int READ = 4;
  private static final int ENTER = 1;

  /**
   * Who can reach a file besides its owner.
   *
   * @param groups the groups, and the users that an ACL names, that every folder on the way lets
   *     through
   */
  private record Readers(boolean everyone, Set<String> groups) {
    static final Readers EVERYONE = new Readers(true, Set.of());

    Readers and(Readers other) {
      if (everyone || other.everyone) {
        return everyone ? other : this;
      }
      Set<String> both = new TreeSet<>(groups);
      both.retainAll(other.groups);
      return new Readers(false, both);
    }

    boolean include(Readers other) {
      return everyone || (!other.everyone && groups.containsAll(other.groups));
    }

    String describe() {
      if (everyone) {
        return "everyone";
      }
      return groups.isEmpty() ? "its owner only" : "its owner and " + String.join(", ", groups);
    }
  }

  /** One side, with what is known of its folders. */
  private record Side(Attributes attributes, Map<String, Readers> folders) {
    Readers readersOf(String file, int commonLength) {
      Readers readers = allowed(file, READ);
      String folder = Locations.parent(file);
      while (Locations.path(folder).length() > 1 && folder.length() > commonLength) {
        readers = readers.and(folders.computeIfAbsent(folder, place -> allowed(place, ENTER)));
        folder = Locations.parent(folder);
      }
      return readers;
    }

    private Readers allowed(String address, int right) {
      FileAttributes found = attributes.read(address, ACCESS).orElse(null);
      if (found == null || (found.mode().orElseThrow() & right) != 0) {
        return Readers.EVERYONE;
      }
      boolean maskAllows = (found.mode().orElseThrow() & (right << 3)) != 0;
      return new Readers(
          false, maskAllows ? groupsWith(found, right == READ ? "r" : "x") : Set.of());
    }
  }

  private final StoragePair sides;
  private final Optional<Originals> originals;
  private final Warnings warnings;
  private final Side source;
  private final Side target;
  private final Set<String> seenFolders = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean warned = new AtomicBoolean();

  Exposure(CopyList list, Warnings warnings) {
    this.sides = list.sides();
    this.originals = list.header().map(plan -> Originals.of(sides, plan));
    this.warnings = warnings;
    this.source =
        new Side(new Attributes(sides.source().withMounts(List.of())), new ConcurrentHashMap<>());
    this.target =
        new Side(new Attributes(sides.target().withMounts(List.of())), new ConcurrentHashMap<>());
  }

  /**
   * With an ACL, the mode's group bits are only a mask, and the owning group has an entry of its
   * own.
   */
  private static Set<String> groupsWith(FileAttributes found, String right) {
    String owning = "group " + found.get(Attribute.GROUP).orElseThrow();
    Set<String> groups = new TreeSet<>(Set.of(owning));
    for (String entry : found.get(Attribute.ACL).orElseThrow().split(",", -1)) {
      String[] parts = entry.split(":", -1);
      if (parts.length == 3 && parts[1].isEmpty() && !parts[2].contains(right)) {
        groups.remove(owning);
      } else if (parts.length == 3 && !parts[1].isEmpty() && parts[2].contains(right)) {
        groups.add(parts[0] + " " + parts[1]);
      }
    }
    return groups;
  }

  /** The file is at the target. */
  void check(Transfer file) {
    if (warned.get()
        || (file.kind().isRewritten() && originals.isEmpty())
        || !seenFolders.add(Locations.parent(file.target()))) {
      return;
    }
    try {
      compare(
          sides.source().canonical(originals.map(known -> known.of(file)).orElse(file.source())),
          sides.target().canonical(file.target()));
    } catch (IcetugException e) {
      LoggerFactory.getLogger(Exposure.class)
          .debug("Cannot tell who may read {}", file.target(), e);
    }
  }

  private void compare(String original, String copy) {
    if (!source.attributes().areKeptAt(original) || !target.attributes().areKeptAt(copy)) {
      return;
    }
    // A folder that holds both guards both, but the copy is then the one that depends on it.
    int common = sides.haveSameView(copy) ? commonFolder(original, copy).length() : 0;
    Readers before = source.readersOf(original, common);
    Readers after = target.readersOf(copy, common);
    if (!before.include(after) && !warned.getAndSet(true)) {
      warnings.add(
          Warnings.Code.MORE_OPEN_THAN_SOURCE,
          copy,
          "The copy is more open than its source: %s can be read by %s, and its source by %s. --preserve carries the permissions of the table's own files and folders; set those of any folder above it yourself."
              .formatted(copy, after.describe(), before.describe()));
    }
  }

  private static String commonFolder(String one, String other) {
    String folder = Locations.parent(one);
    while (Locations.path(folder).length() > 1 && !Locations.covers(folder, other)) {
      folder = Locations.parent(folder);
    }
    return Locations.covers(folder, other) ? folder : "";
  }
}
