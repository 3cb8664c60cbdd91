package dev.icetug.migrator.view;

import static java.util.Objects.requireNonNull;

import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.table.ResolvedView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The views that have no place in the order yet, and which of them each one waits for. Removing a
 * view costs only as much as it has readers.
 */
final class WaitingViews {
  /** A view, its position among those given, and the waiting views that it reads. */
  private record Waiting(ResolvedView view, int position, Set<TableIdentifier> awaited) {}

  private final Map<TableRef, Waiting> waiting = new LinkedHashMap<>();
  private final Map<TableIdentifier, List<Waiting>> readers = new HashMap<>();
  private final List<Waiting> ready = new ArrayList<>();

  WaitingViews(List<ResolvedView> views, Function<ResolvedView, Set<TableIdentifier>> readsOf) {
    views.forEach(
        view -> view.ref().identifier().ifPresent(name -> readers.put(name, new ArrayList<>())));
    for (ResolvedView view : views) {
      Waiting added = new Waiting(view, waiting.size(), new LinkedHashSet<>());
      waiting.put(view.ref(), added);
      for (TableIdentifier read : readsOf.apply(view)) {
        List<Waiting> others = readers.get(read);
        if (others != null) {
          others.add(added);
          added.awaited().add(read);
        }
      }
      if (added.awaited().isEmpty()) {
        ready.add(added);
      }
    }
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  List<ResolvedView> all() {
    return waiting.values().stream().map(Waiting::view).toList();
  }

  /** Those that wait for no other, in the order in which they were given. */
  List<ResolvedView> ready() {
    return ready.stream()
        .sorted(Comparator.comparing(Waiting::position))
        .map(Waiting::view)
        .toList();
  }

  /** For a view that is not ready. */
  TableIdentifier firstAwaitedBy(ResolvedView view) {
    return requireNonNull(waiting.get(view.ref())).awaited().iterator().next();
  }

  /** {@code group} has to hold every view that is ready. */
  void remove(List<ResolvedView> group) {
    ready.clear();
    group.forEach(view -> waiting.remove(view.ref()));
    for (ResolvedView view : group) {
      view.ref().identifier().ifPresent(this::releaseReadersOf);
    }
  }

  private void releaseReadersOf(TableIdentifier name) {
    for (Waiting reader : readers.getOrDefault(name, List.of())) {
      if (reader.awaited().remove(name)
          && reader.awaited().isEmpty()
          && waiting.containsKey(reader.view().ref())) {
        ready.add(reader);
      }
    }
  }
}
