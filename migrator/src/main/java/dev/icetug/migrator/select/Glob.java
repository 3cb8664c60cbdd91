package dev.icetug.migrator.select;

import dev.icetug.core.location.Locations;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.MetadataHome;
import dev.icetug.migrator.source.TableRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/** A pattern for tables, in which {@code *} stands for any text and {@code ?} for one character. */
final class Glob {
  /** Stands for a dot inside a part of a name. */
  private static final char INNER_DOT = '\0';

  private final String typed;
  private final int[] pattern;
  private final boolean exactDots;

  /** A dot matches any dot, unless the pattern has the quotes of SQL. */
  Glob(String typed) {
    this(typed, typed.contains("`") || typed.contains("\""));
  }

  private Glob(String typed, boolean exactDots) {
    this.typed = typed;
    this.exactDots = exactDots;
    this.pattern = withoutQuotes(typed).codePoints().toArray();
  }

  private static String withoutQuotes(String typed) {
    StringBuilder text = new StringBuilder();
    boolean quoted = false;
    for (int at = 0; at < typed.length(); at++) {
      char letter = typed.charAt(at);
      if (letter == '`' || letter == '"') {
        quoted = !quoted;
      } else {
        text.append(quoted && letter == '.' ? INNER_DOT : letter);
      }
    }
    return text.toString();
  }

  /**
   * A pattern that is the very name of one of these tables does not match that table's namesakes.
   */
  Glob among(Collection<TableRef> tables) {
    boolean isName =
        tables.stream()
            .anyMatch(table -> table.identifier().isPresent() && table.name().equals(typed));
    return isName ? new Glob(typed, true) : this;
  }

  String typed() {
    return typed;
  }

  boolean hasWildcard() {
    return typed.contains("*") || typed.contains("?");
  }

  boolean matches(TableRef table) {
    Optional<TableIdentifier> name = table.identifier();
    if (exactDots && name.isPresent()) {
      String last = withInnerDots(name.get().name());
      String whole =
          Stream.concat(
                  Arrays.stream(name.get().namespace().levels()).map(Glob::withInnerDots),
                  Stream.of(last))
              .collect(Collectors.joining("."));
      // Quotes around a whole name, as in "sales.*", are no part's.
      boolean quotedWhole = typed.matches("([`\"])[^`\"]*\\1");
      if (!quotedWhole) {
        return matches(whole) || matches(last);
      }
    }
    Glob anyDots = exactDots ? new Glob(typed.replaceAll("[`\"]", "")) : this;
    return namesOf(table).stream().anyMatch(anyDots::matches);
  }

  private static String withInnerDots(String part) {
    return part.replace('.', INNER_DOT);
  }

  /** A table's whole name, its location, its folder, and the last part of each. */
  static List<String> namesOf(TableRef table) {
    String place = Locations.trim(table.name());
    String folder = MetadataFiles.isMetadataName(place) ? MetadataHome.tableFolderOf(place) : place;
    List<String> names =
        new ArrayList<>(
            List.of(table.name(), Locations.name(place), folder, Locations.name(folder)));
    table.identifier().ifPresent(name -> names.addAll(List.of(name.toString(), name.name())));
    return names;
  }

  /** It goes back only to the last star. A regular expression would try each earlier one too. */
  boolean matches(String name) {
    int[] text = name.codePoints().toArray();
    int inText = 0;
    int inPattern = 0;
    int afterStar = -1;
    int starEnd = 0;
    while (inText < text.length) {
      int next = inPattern < pattern.length ? pattern[inPattern] : -1;
      if (next == '*') {
        afterStar = ++inPattern;
        starEnd = inText;
      } else if (next == '?' || next == text[inText]) {
        inPattern++;
        inText++;
      } else if (afterStar >= 0) {
        inPattern = afterStar;
        inText = ++starEnd;
      } else {
        return false;
      }
    }
    while (inPattern < pattern.length && pattern[inPattern] == '*') {
      inPattern++;
    }
    return inPattern == pattern.length;
  }
}
