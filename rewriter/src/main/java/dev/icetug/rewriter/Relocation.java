package dev.icetug.rewriter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.StoragePair;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Where each file of a table goes. Side by side, a rewritten file gets a folder of its own next to
 * the original, so the name depends on the file's kind as well as on the prefix map.
 */
public final class Relocation {
  private final PinnedTable table;
  private final PrefixMap map;
  private final boolean sideBySide;
  private final String sideFolder;
  private final List<String> targetRoots;

  public Relocation(PinnedTable table, PrefixMap map, StoragePair sides, boolean sideBySide) {
    this.table = table;
    this.map = map;
    this.sideBySide = sideBySide;
    map.mappings().forEach(mapping -> refuseIfSame(mapping, sides));
    String location = table.outline().location();
    // The name depends only on the UUID and the old and new table locations, so other mappings do
    // not change it.
    String identity =
        String.join(
            "\n",
            table.outline().uuid(),
            Locations.trim(location),
            Locations.trim(map.mapOrKeep(location)));
    this.sideFolder = sideBySide ? sideFolder(identity.getBytes(UTF_8)) : "";
    this.targetRoots =
        Stream.concat(
                map.match(location).stream().map(PrefixMap.Match::mapping), map.mappings().stream())
            .map(Mapping::to)
            .distinct()
            .toList();
  }

  /** Two spellings of one remote place are a real move, such as from s3a:// to s3://. */
  private static void refuseIfSame(Mapping mapping, StoragePair sides) {
    String from = sides.source().normalizer().canonical(mapping.from());
    boolean sameLocalFolder =
        from.startsWith("file:")
            && from.equals(sides.target().normalizer().canonical(mapping.to()));
    if (mapping.from().equals(mapping.to()) || sameLocalFolder) {
      throw new IcetugException(
          ErrorCode.SAME_PREFIX,
          mapping.to(),
          "The source prefix %s and the target prefix %s are the same, so there is nothing to move."
              .formatted(mapping.from(), mapping.to()),
          "Give another target.");
    }
  }

  public PrefixMap map() {
    return map;
  }

  public boolean isSideBySide() {
    return sideBySide;
  }

  /** The table's new location, unless no prefix covers it. */
  public Optional<String> targetLocation() {
    return map.map(table.outline().location());
  }

  /** The new name of the pinned metadata file, unless no prefix covers it. */
  public Optional<String> targetMetadata() {
    return target(sourceMetadata(), true);
  }

  String sourceMetadata() {
    return table.recordedName(map);
  }

  public Optional<String> target(String location, boolean rewritten) {
    return map.match(location).map(match -> target(match, rewritten));
  }

  String target(PrefixMap.Match match, boolean rewritten) {
    String mapped = match.mapped();
    int name = mapped.lastIndexOf('/');
    return rewritten && sideBySide
        ? mapped.substring(0, name + 1) + sideFolder + mapped.substring(name)
        : mapped;
  }

  /** Each location that {@link #target} would give this name if it were rewritten. */
  public List<String> sourcesOfRewritten(String target) {
    String folder = Locations.parent(target);
    String mapped =
        sideBySide ? Locations.join(Locations.parent(folder), Locations.name(target)) : target;
    List<String> sources = new ArrayList<>();
    for (Mapping mapping : map.mappings()) {
      if (Locations.covers(mapping.to(), mapped)) {
        sources.add(mapping.from() + mapped.substring(mapping.to().length()));
      }
    }
    return sources;
  }

  /** The name of a folder for rewritten files. It is the same whenever the identity is. */
  public static String sideFolder(byte[] identity) {
    return "relocated-" + UUID.nameUUIDFromBytes(identity).toString().substring(0, 8);
  }

  /** Whether a folder's name is one that a move side by side gives. */
  public static boolean isSideFolder(String name) {
    return name.matches("relocated-\\p{XDigit}{8}");
  }

  /** A rewritten file's path below the staging folder. Further target roots get a folder each. */
  String stagedPath(PrefixMap.Match match) {
    String target = target(match, true);
    String relative =
        match.remainder().isEmpty()
            ? Locations.name(target)
            : target.substring(match.mapping().to().length() + 1);
    int root = targetRoots.indexOf(match.mapping().to());
    return (root == 0 ? "" : "_root" + (root + 1) + "/")
        + relative.replaceAll("^/+", "").replaceAll("//+", "/");
  }
}
