package dev.icetug.migrator.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.state.AuditEvent.Kind;
import dev.icetug.testkit.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoutineEventsTest {
  private static final TableKey KEY = new TableKey("db.t", "uuid", "/old/t", "/new/t");

  @TempDir Path dir;

  private AuditLog log() {
    return new StateFolder(new WorkFolder(Storage.local(), dir.toString())).audit();
  }

  private TableAudit newRun() {
    return new TableAudit(log(), KEY, () -> {}, false, new Warnings());
  }

  private static AuditEvent pruned(long files) {
    return AuditEvent.of(
            Kind.PRUNED, "db.t", new JsonObject().put("files", files).put("bytes", 10 * files))
        .asRoutine();
  }

  private static long sum(List<AuditEvent> events, String fact) {
    return events.stream().mapToLong(event -> event.facts().findNumber(fact).orElse(0L)).sum();
  }

  @Test
  void fiveYearsFoldIntoAFewEventsWithTheSameSumsAndEveryOutcome() {
    Random random = new Random(1);
    Instant start = Instant.parse("2027-03-01T00:00:00Z");
    List<AuditEvent> all = new ArrayList<>();
    List<AuditEvent> folded = List.of();
    for (Instant now = start;
        now.isBefore(start.plus(Duration.ofDays(5 * 365)));
        now = now.plus(Duration.ofHours(random.nextInt(24)))) {
      AuditEvent next =
          random.nextBoolean()
              ? pruned(random.nextInt(100))
              : AuditEvent.of(
                  Kind.VERIFIED,
                  "db.t",
                  new JsonObject().put("outcome", random.nextInt(200) == 0 ? "fail" : "pass"));
      all.add(new AuditEvent(now, "someone", next.kind(), next.facts()));
      List<AuditEvent> more = new ArrayList<>(folded);
      more.add(all.get(all.size() - 1));
      folded = RoutineEvents.fold(more, now);
    }

    assertThat(folded).hasSizeLessThan(2 * (32 + 13 + 5) + 20);
    assertThat(sum(folded, "files")).isEqualTo(sum(all, "files"));
    assertThat(sum(folded, "bytes")).isEqualTo(sum(all, "bytes"));
    assertThat(folded.stream().map(AuditEvent::since).sorted()).first().isEqualTo(start);
    for (String outcome : List.of("pass", "fail")) {
      assertThat(
              folded.stream()
                  .filter(event -> event.text("outcome").equals(outcome))
                  .mapToLong(AuditEvent::times)
                  .sum())
          .isPositive()
          .isEqualTo(all.stream().filter(event -> event.text("outcome").equals(outcome)).count());
    }
  }

  @Test
  void aStepIsCountedOnceAlthoughItsIntentOutlivedIt() throws IOException {
    newRun().intend(pruned(1)).done();
    TableAudit.Intent intent = newRun().intend(pruned(2));
    Path file = Disk.first(dir, "intents/");
    byte[] left = Files.readAllBytes(file);
    intent.done();
    Files.write(file, left);

    newRun().settle(Kind.PRUNED, planned -> true);
    newRun().intend(pruned(4)).done();

    assertThat(sum(log().withIntents(KEY.fileName(), new Warnings()), "files")).isEqualTo(7);
    assertThat(Disk.find(dir, "json$")).hasSize(1);
  }

  @Test
  void aDamagedFileIsKeptAndReportedWhileFoldingGoesOn() throws IOException {
    newRun().intend(pruned(1)).done();
    Disk.shorten(Disk.first(dir, "routine.json"), 9);

    newRun().intend(pruned(2)).done();
    newRun().intend(pruned(4)).done();

    Warnings warnings = new Warnings();
    assertThat(sum(log().of(KEY, warnings), "files")).isEqualTo(6);
    assertThat(warnings.has(Warnings.Code.AUDIT_DAMAGED)).isTrue();
    assertThat(Disk.find(dir, "json$")).hasSize(2);
  }
}
