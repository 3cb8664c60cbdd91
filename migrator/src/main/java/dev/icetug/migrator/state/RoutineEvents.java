package dev.icetug.migrator.state;

import dev.icetug.core.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Folds the events that a replica repeats for years. Events that are alike become one for each day,
 * later for each month, and then for each year. A folded event has the facts of the latest, the
 * number and the first time of all, and the sum of what was pruned.
 */
final class RoutineEvents {
  private static final Duration KEPT_BY_DAY = Duration.ofDays(31);
  private static final Duration KEPT_BY_MONTH = Duration.ofDays(366);

  private RoutineEvents() {}

  /** Oldest first. */
  static List<AuditEvent> fold(List<AuditEvent> events, Instant now) {
    List<AuditEvent> inOrder = new ArrayList<>(events);
    inOrder.sort(Comparator.comparing(AuditEvent::time));
    Map<List<Object>, AuditEvent> folded = new LinkedHashMap<>();
    for (AuditEvent event : inOrder) {
      folded.merge(groupOf(event, now), event, RoutineEvents::join);
    }
    return folded.values().stream().sorted(Comparator.comparing(AuditEvent::time)).toList();
  }

  private static List<Object> groupOf(AuditEvent event, Instant now) {
    return List.of(
        periodOf(event.time(), now),
        event.kind(),
        event.text("table"),
        event.text("outcome"),
        event.text("level"),
        event.facts().texts("findings"));
  }

  private static String periodOf(Instant time, Instant now) {
    LocalDate day = LocalDate.ofInstant(time, ZoneOffset.UTC);
    if (time.plus(KEPT_BY_DAY).isAfter(now)) {
      return day.toString();
    }
    return time.plus(KEPT_BY_MONTH).isAfter(now)
        ? YearMonth.from(day).toString()
        : String.valueOf(day.getYear());
  }

  private static AuditEvent join(AuditEvent earlier, AuditEvent later) {
    JsonObject facts = new JsonObject();
    facts.values().putAll(later.facts().values());
    facts.put("times", earlier.times() + later.times()).put("since", earlier.since().toString());
    if (later.kind() == AuditEvent.Kind.PRUNED) {
      for (String sum : List.of("files", "bytes")) {
        facts.put(sum, earlier.facts().number(sum) + later.facts().number(sum));
      }
    }
    return new AuditEvent(later.time(), later.actor(), later.kind(), facts);
  }
}
