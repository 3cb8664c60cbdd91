package dev.icetug.upgrader.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GateTest {
  private static final Timing BEFORE =
      new Timing(900, IntStream.rangeClosed(1, 20).mapToObj(number -> 100.0).toList());

  /** Its median is 105, its 95th percentile 190 and its slowest 200. */
  private static final Timing AFTER =
      new Timing(
          2000, IntStream.rangeClosed(1, 20).mapToObj(number -> 210.0 - 10 * number).toList());

  @ParameterizedTest
  @CsvSource({
    "p95<=1.9x, true",
    "p95<=1.89x, false",
    "p99<=1.9x, false",
    "median<=105ms, true",
    "Median <= .104s, false",
    "first<=2s, true",
    "first<=2x, false"
  })
  void aGateHoldsUpToItsLimit(String gate, boolean holds) {
    assertThat(new Gate(gate).miss(BEFORE, AFTER).isEmpty()).isEqualTo(holds);
  }
}
