package dev.icetug.migrator.view;

import dev.icetug.core.sql.ViewQuery;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The names of a run's tables and views, in which a view finds those that it reads without a scan.
 */
final class EntryNames {
  private final Map<TableIdentifier, List<TableIdentifier>> byLowerCase = new HashMap<>();

  /** By the longest word of the name without its namespace, which is empty if it has none. */
  private final Map<String, List<TableIdentifier>> byWord = new HashMap<>();

  EntryNames(Collection<TableIdentifier> names) {
    for (TableIdentifier name : names) {
      byLowerCase.computeIfAbsent(name.toLowerCase(), key -> new ArrayList<>()).add(name);
      String word =
          ViewQuery.wordsOf(name.name()).stream()
              .max(Comparator.comparing(String::length))
              .orElse("");
      byWord.computeIfAbsent(word, key -> new ArrayList<>()).add(name);
    }
  }

  /** Engines ignore letter case, and so does this. */
  List<TableIdentifier> spelledAs(TableIdentifier name) {
    return byLowerCase.getOrDefault(name.toLowerCase(), List.of());
  }

  /** The names that stand anywhere in the SQL, in whichever namespace. */
  List<TableIdentifier> mentionedIn(ViewQuery query) {
    return Stream.concat(query.words().stream(), Stream.of(""))
        .distinct()
        .flatMap(word -> byWord.getOrDefault(word, List.of()).stream())
        .filter(name -> query.mentions(name.name()))
        .toList();
  }
}
