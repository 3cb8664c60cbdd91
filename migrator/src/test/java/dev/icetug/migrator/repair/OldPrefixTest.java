package dev.icetug.migrator.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.StoragePair;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OldPrefixTest {
  private static final LocationNormalizer NAMES = StoragePair.local().source().normalizer();

  @Test
  void namesThatBothEndWithAreLeftOut() {
    assertThat(OldPrefix.of("hdfs://nn/wh/db/t", "s3://b/db/t/", NAMES))
        .isEqualTo(new Mapping("hdfs://nn/wh", "s3://b"));
  }

  @Test
  void theMappingAlwaysLeadsFromTheRecordedLocationToTheFolder() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      String recorded = location(random);
      String folder = location(random);

      Mapping mapping = OldPrefix.of(recorded, folder, NAMES);

      assertThat(new PrefixMap(List.of(mapping), NAMES).map(recorded + "/data/f"))
          .as("%s", mapping)
          .contains(folder + "/data/f");
    }
  }

  private static String location(Random random) {
    StringBuilder location =
        new StringBuilder(List.of("", "s3://a", "s3://b", "hdfs://a").get(random.nextInt(4)));
    for (int depth = random.nextInt(4); depth >= 0; depth--) {
      location.append(random.nextBoolean() ? "/a" : "/b");
    }
    return location.toString();
  }
}
