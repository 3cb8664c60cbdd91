package dev.icetug.migrator.decommission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.location.Locations;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class WholeFoldersTest {
  private static final String ROOT = "hdfs://nn/wh";

  /** Some of these sort before a slash, and some after. */
  private static final List<String> NAMES = List.of("t", "t-1", "t.b", "t2", "t x");

  @Test
  void namesExactlyTheTopmostFoldersWithOnlyDeletableFiles() {
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      Map<String, Boolean> deletable = new TreeMap<>();
      for (int i = random.nextInt(25); i >= 0; i--) {
        deletable.put(folder(random) + "/file" + i, random.nextInt(8) > 0);
      }
      String kept = random.nextBoolean() ? folder(random) : "hdfs://nn/other";
      Predicate<String> mustStay = folder -> Locations.covers(folder, kept);

      List<String> found = new ArrayList<>();
      try (WholeFolders folders = new WholeFolders(List.of(ROOT), mustStay)) {
        deletable.forEach(folders::add);
        folders.finish(found::add);
      }

      assertThat(found)
          .as("seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(expected(deletable, mustStay));
    }
  }

  private static String folder(Random random) {
    StringBuilder folder = new StringBuilder(ROOT);
    for (int depth = random.nextInt(4); depth > 0; depth--) {
      folder.append('/').append(NAMES.get(random.nextInt(NAMES.size())));
    }
    return folder.toString();
  }

  private static Set<String> expected(Map<String, Boolean> deletable, Predicate<String> mustStay) {
    Set<String> whole = new HashSet<>();
    for (String file : deletable.keySet()) {
      for (String folder = Locations.parent(file);
          folder.startsWith(ROOT);
          folder = Locations.parent(folder)) {
        String inside = folder + "/";
        if (!mustStay.test(folder)
            && deletable.keySet().stream()
                .filter(other -> other.startsWith(inside))
                .allMatch(deletable::get)) {
          whole.add(folder);
        }
      }
    }
    return whole.stream()
        .filter(folder -> !whole.contains(Locations.parent(folder)))
        .collect(Collectors.toSet());
  }
}
