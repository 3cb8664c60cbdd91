package dev.icetug.core.spill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillSorterTest {
  private static final List<String> PIECES = List.of("", "a", "/", "\0", "\1", "é", "\uFFFF", "😀");

  @ParameterizedTest
  @ValueSource(ints = {200, 5_000, 10_000_000})
  void sortsAndDeduplicatesLikeASetWhateverTheBudget(int budget) {
    Random random = new Random(budget);
    Comparator<String> byUtf8 =
        (a, b) -> Arrays.compareUnsigned(a.getBytes(UTF_8), b.getBytes(UTF_8));
    Map<String, Set<Long>> expected = new TreeMap<>(byUtf8);
    Map<String, List<Long>> found = new LinkedHashMap<>();
    try (SpillSorter sorter = new SpillSorter(budget)) {
      for (int i = 0; i < 3000; i++) {
        String key =
            random.ints(3, 0, PIECES.size()).mapToObj(PIECES::get).collect(Collectors.joining());
        long value = random.nextInt(7) - 3L;
        expected.computeIfAbsent(key, unused -> new TreeSet<>()).add(value);
        sorter.add(new Packer().text(key).number(value).pack());
      }
      for (List<byte[]> group : sorter.groups()) {
        found.put(
            new Unpacker(group.get(0)).text(),
            group.stream().map(record -> new Unpacker(record).skipText().number()).toList());
      }
    }

    assertThat(found.toString()).isEqualTo(expected.toString());
  }
}
