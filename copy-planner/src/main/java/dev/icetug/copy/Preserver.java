package dev.icetug.copy;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.io.FileAttributes;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.plan.PlanHeader;
import dev.icetug.core.storage.Attributes;
import dev.icetug.core.storage.StoragePair;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives a table's copy the attributes of its source. Folders get theirs before any file is written,
 * so that a private table is never open, and so that new files take their folder's erasure coding.
 */
final class Preserver {
  private final Set<Attribute> wanted;
  private final Attributes source;
  private final Attributes target;
  private final Originals originals;

  /** By the folder at the target: the attributes that it is to end with. */
  private final Map<String, FileAttributes> folders = new ConcurrentHashMap<>();

  private Preserver(StoragePair sides, PlanHeader plan, Set<Attribute> wanted) {
    Attributes.requireKept(sides, plan.sourceLocation(), plan.targetLocation());
    this.wanted = wanted;
    this.source = new Attributes(sides.source());
    this.target = new Attributes(sides.target());
    this.originals = Originals.of(sides, plan);
  }

  /** Nothing if no attribute is wanted. */
  static Optional<Preserver> of(CopyList list, Set<Attribute> wanted) {
    if (wanted.isEmpty()) {
      return Optional.empty();
    }
    PlanHeader plan =
        list.header()
            .orElseThrow(
                () ->
                    IcetugException.usage(
                        "--preserve needs icetug's own plan, since a file list does not say what a"
                            + " rewritten file was made from.",
                        "Give the staging folder that rewrite-path wrote."));
    return Optional.of(new Preserver(list.sides(), plan, wanted));
  }

  void prepareFolders(Iterable<Transfer> files, RunContext context) {
    Set<String> seen = new HashSet<>();
    Map<Integer, Map<String, String>> byDepth = new TreeMap<>();
    for (Transfer file : files) {
      if (seen.add(Locations.parent(file.target()))) {
        for (Mapping folder : originals.map().foldersAbove(originals.of(file), file.target())) {
          int depth = folder.to().split("/").length;
          byDepth
              .computeIfAbsent(depth, unused -> new TreeMap<>())
              .putIfAbsent(folder.to(), folder.from());
        }
      }
    }
    for (Map<String, String> level : byDepth.values()) {
      context
          .parallel()
          .forEach(level.entrySet(), folder -> prepare(folder.getValue(), folder.getKey()));
    }
  }

  /**
   * A folder above the table's own may hold other things, so it is changed only by the run that
   * makes it.
   */
  private void prepare(String from, String to) {
    boolean ownFolder = Locations.covers(Locations.trim(originals.plan().targetLocation()), to);
    boolean exists = target.storage().stat(to).isPresent();
    FileAttributes attributes = source.read(from, wanted).orElse(null);
    if (attributes == null || (exists && !ownFolder)) {
      return;
    }
    if (!exists) {
      target.createFolder(to, attributes);
    }
    try {
      target.set(to, attributes.openToOwner());
    } catch (IcetugException e) {
      // The next run would take a half-made folder for somebody else's.
      if (!exists) {
        target.storage().delete(to);
      }
      throw e;
    }
    if (ownFolder) {
      folders.put(to, attributes);
    }
  }

  /** Takes from the owner what the source's folders do not allow, once nothing more is written. */
  void finishFolders(RunContext context) {
    context
        .parallel()
        .uncancellable()
        .forEach(
            folders.entrySet(),
            folder -> {
              if (!folder.getValue().equals(folder.getValue().openToOwner())) {
                target.set(folder.getKey(), folder.getValue());
              }
            });
  }

  FileAttributes attributesOf(Transfer file) {
    return attributesOf(originals.of(file));
  }

  FileAttributes attributesOfHint(String hint) {
    return attributesOf(originals.ofMapped(hint));
  }

  /**
   * A file that maintenance has removed since it was rewritten is treated like the table's metadata
   * file.
   */
  private FileAttributes attributesOf(String original) {
    return source
        .read(original, wanted)
        .or(() -> source.read(originals.plan().sourceMetadata(), wanted))
        .orElse(FileAttributes.NONE);
  }

  /** For a copy that was there already, or that DistCp made. Its erasure coding is fixed. */
  void applyTo(Transfer file) {
    source
        .read(originals.of(file), wanted)
        .ifPresent(found -> target.set(file.target(), found.without(Attribute.ERASURE_CODING)));
  }

  /** DistCp's copy takes the erasure coding of its folder. */
  boolean suitsDistCp(Transfer file) {
    Set<Attribute> coding = Set.of(Attribute.ERASURE_CODING);
    return !wanted.containsAll(coding)
        || source
            .read(file.source(), coding)
            .equals(target.read(Locations.parent(file.target()), coding));
  }
}
