package dev.icetug.migrator.catalog;

import dev.icetug.core.IcetugException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Names as users type them. Dots separate the parts of a name, and a part that holds a dot is put
 * between backticks or double quotes, as in SQL: {@code sales.`orders.v2`}.
 */
public final class TableNames {
  private static final Pattern PART =
      Pattern.compile("(?:`((?:[^`]|``)++)`|\"((?:[^\"]|\"\")++)\"|([^.`\"][^.]*+))(\\.|\\z)");

  private TableNames() {}

  /** Nothing unless the text is a table's name with its namespace. */
  public static Optional<TableIdentifier> tryParse(String text) {
    List<String> parts = parts(text);
    return parts.size() < 2
        ? Optional.empty()
        : Optional.of(TableIdentifier.of(parts.toArray(String[]::new)));
  }

  public static TableIdentifier parse(String text) {
    return tryParse(text)
        .orElseThrow(
            () ->
                IcetugException.usage(
                    "\"%s\" is not a table's name with its namespace.".formatted(text),
                    "Write it as sales.orders, or as sales.`orders.v2` if a part holds a dot."));
  }

  public static Namespace parseNamespace(String text) {
    List<String> parts = parts(text);
    if (parts.isEmpty()) {
      throw IcetugException.usage(
          "\"%s\" is not a namespace.".formatted(text),
          "Put a part that holds a dot between backticks.");
    }
    return Namespace.of(parts.toArray(String[]::new));
  }

  /** Empty when the text is not a name. */
  private static List<String> parts(String text) {
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(text);
    for (int at = 0; part.region(at, text.length()).lookingAt(); at = part.end()) {
      if (part.group(1) != null) {
        parts.add(part.group(1).replace("``", "`"));
      } else if (part.group(2) != null) {
        parts.add(part.group(2).replace("\"\"", "\""));
      } else {
        parts.add(part.group(3));
      }
      if (part.group(4).isEmpty()) {
        return parts;
      }
    }
    return List.of();
  }

  /**
   * A name as icetug prints it, which no other table shares. A part that holds a dot is quoted, and
   * a name without such a part is plain.
   */
  public static String printed(TableIdentifier name) {
    boolean readsAsDotted = tryParse(name.toString()).filter(TableNames::hasDottedPart).isPresent();
    return hasDottedPart(name) || readsAsDotted ? quoted(name) : name.toString();
  }

  /** Whether a dot lies inside one of the name's parts. */
  public static boolean hasDottedPart(TableIdentifier name) {
    return name.name().contains(".")
        || Arrays.stream(name.namespace().levels()).anyMatch(level -> level.contains("."));
  }

  /** The text that {@link #parse} reads back as this name. */
  public static String quoted(TableIdentifier name) {
    return quoted(Stream.concat(Arrays.stream(name.namespace().levels()), Stream.of(name.name())));
  }

  public static String quoted(Namespace namespace) {
    return quoted(Arrays.stream(namespace.levels()));
  }

  private static String quoted(Stream<String> parts) {
    return parts.map(TableNames::quotedPart).collect(Collectors.joining("."));
  }

  /** One part of a name, in backticks if it needs them. */
  public static String quotedPart(String part) {
    return part.matches("[^.`\"]+") ? part : "`" + part.replace("`", "``") + "`";
  }

  /**
   * What else unquoted text may have meant: {@code a.b.c} may be the table {@code b.c} in {@code
   * a}.
   */
  public static List<TableIdentifier> otherReadings(TableIdentifier name) {
    List<TableIdentifier> readings = new ArrayList<>();
    String[] levels = name.namespace().levels();
    String table = name.name();
    for (int depth = levels.length - 1; depth > 0; depth--) {
      table = levels[depth] + "." + table;
      readings.add(TableIdentifier.of(Namespace.of(Arrays.copyOf(levels, depth)), table));
    }
    return readings;
  }

  /** Whether a namespace is another one or lies below it. */
  public static boolean isWithin(Namespace inner, Namespace outer) {
    return inner.length() >= outer.length()
        && Arrays.equals(inner.levels(), 0, outer.length(), outer.levels(), 0, outer.length());
  }
}
