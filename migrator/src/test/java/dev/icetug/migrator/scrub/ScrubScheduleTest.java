package dev.icetug.migrator.scrub;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Seeded replications, played on the schedule alone. */
class ScrubScheduleTest {
  private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");
  private static final ScrubSchedule MONTHLY =
      new ScrubSchedule(Duration.ofDays(30), Duration.ofSeconds(30));

  @Test
  void everyFileIsReadWithinThePeriodAndOnceInACycle() {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      Duration period = Duration.ofMillis(1000L << random.nextInt(28));
      ScrubSchedule schedule =
          new ScrubSchedule(period, period.dividedBy(8 + random.nextInt(5000)));
      Map<String, Instant> proven = new HashMap<>();
      Map<String, Integer> readings = new HashMap<>();
      Instant end = START.plus(schedule.cycle().multipliedBy(4));
      for (Instant now = START; now.isBefore(end); now = now.plus(pause(schedule, random))) {
        proven.put("file-" + random.nextLong(), now);
        for (Map.Entry<String, Instant> file : proven.entrySet()) {
          if (schedule.isOverdue(file.getValue(), now)) {
            throw new AssertionError("seed %d: %s is overdue at %s".formatted(seed, file, now));
          }
          if (schedule.isDue(file.getKey(), file.getValue(), now)) {
            file.setValue(now);
            readings.merge(file.getKey(), 1, Integer::sum);
          }
        }
      }
      assertThat(Collections.max(readings.values())).as("seed " + seed).isBetween(3, 4);
    }
  }

  private static Duration pause(ScrubSchedule schedule, Random random) {
    Duration listing = schedule.period().dividedBy(1 + random.nextInt(100_000));
    return schedule.pauseAfter(listing, 1 + random.nextInt(2000));
  }

  @Test
  void filesThatWereCopiedTogetherAreReadEvenlyOverTheCycle() {
    int files = 22_500;
    int dueBefore = 0;
    for (int day = 1; day <= 22; day++) {
      int due = 0;
      for (int file = 0; file < files; file++) {
        due += MONTHLY.isDue("data/" + file, START, START.plus(Duration.ofDays(day))) ? 1 : 0;
      }
      assertThat(due - dueBefore).as("day " + day).isBetween(850, 1150);
      dueBefore = due;
    }
  }

  @Test
  void aProofFromAClockThatWasYearsAheadIsDue() {
    assertThat(MONTHLY.isDue("file", START.plus(Duration.ofDays(3000)), START)).isTrue();
  }

  @Test
  void listingsTakeATenthOfTheTimeUnlessThePeriodAsksForMore() {
    assertThat(MONTHLY.pauseAfter(Duration.ofMillis(5), 10)).isEqualTo(Duration.ofMinutes(10));
    assertThat(MONTHLY.pauseAfter(Duration.ofMinutes(1), 100)).isEqualTo(Duration.ofMinutes(900));
    assertThat(MONTHLY.pauseAfter(Duration.ofHours(1), 100)).isEqualTo(Duration.ofHours(90));
  }
}
