package dev.icetug.upgrader.sql;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * How one kind of engine spells the statements of a probe.
 *
 * @param quote goes around a name
 */
public record Dialect(String name, String quote, Map<String, String> statements) {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  /**
   * The values of {@code ${table}} and its parts, for an engine that calls the catalog so, or
   * nothing.
   */
  public Map<String, String> namesOf(String catalog, TableIdentifier table) {
    String namespace =
        Arrays.stream(table.namespace().levels())
            .map(this::quoted)
            .collect(Collectors.joining("."));
    String local = namespace + "." + quoted(table.name());
    return Map.of(
        "table",
        catalog.isEmpty() ? local : quoted(catalog) + "." + local,
        "catalog",
        quoted(catalog),
        "namespace",
        namespace,
        "name",
        quoted(table.name()));
  }

  private String quoted(String part) {
    return quote + part.replace(quote, quote + quote) + quote;
  }

  /** Nothing if the dialect lacks the statement. */
  public Optional<String> statement(String key, Map<String, String> values) {
    return Optional.ofNullable(statements.get(key)).map(sql -> fill(sql, values));
  }

  /** A variable that has no value is left as it is. */
  public static String fill(String sql, Map<String, String> values) {
    return VARIABLE
        .matcher(sql)
        .replaceAll(
            found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group())));
  }
}
