package dev.icetug.core.sql;

import dev.icetug.core.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The SQL of a view's version in one dialect, with the tables of the source that it reads. */
public final class ViewQuery {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_]+");

  private final JsonObject version;
  private final String sql;
  private final SqlDialect dialect;
  private final NameMapping mapping;
  private final Optional<List<SqlToken>> tokens;
  private final List<SqlName> names;

  /**
   * A table's name in its parts.
   *
   * @param catalog empty if it is not written
   * @param namespace empty if it is not written. In Spark's {@code db.t.snapshots} it ends with the
   *     table
   */
  record TableName(Optional<String> catalog, List<String> namespace, String table) {}

  /**
   * An entry that a name may stand for.
   *
   * @param catalog the engines' name for its catalog, as written or by default
   * @param path its namespace, and then its name
   */
  public record Reading(Optional<String> catalog, List<String> path) {}

  public ViewQuery(JsonObject version, JsonObject representation, NameMapping mapping) {
    this.version = version;
    this.sql = representation.text("sql");
    this.dialect = SqlDialect.of(representation.findText("dialect").orElse(""));
    this.mapping = mapping;
    this.tokens = SqlTokenizer.tokens(sql, dialect);
    this.names = tokens.map(SqlNames::in).orElse(List.of());
  }

  /** One for each representation that is SQL. */
  public static List<ViewQuery> allOf(JsonObject version, NameMapping mapping) {
    return version.objects("representations").stream()
        .filter(representation -> representation.has("sql"))
        .map(representation -> new ViewQuery(version, representation, mapping))
        .toList();
  }

  public String sql() {
    return sql;
  }

  public SqlDialect dialect() {
    return dialect;
  }

  public List<SqlName> names() {
    return names;
  }

  NameMapping mapping() {
    return mapping;
  }

  /** Whether it is certain where each literal, quoted name and comment ends. */
  public boolean isReadable() {
    return tokens.isPresent();
  }

  /** Whether the word stands anywhere in the text, in any letter case. */
  public boolean mentions(String word) {
    return mentions(sql, word);
  }

  /** The words of the SQL, in lower case. Whatever it {@link #mentions} has only such words. */
  public List<String> words() {
    return wordsOf(sql);
  }

  /** The runs of letters, digits and underscores in a text, in lower case. */
  public static List<String> wordsOf(String text) {
    return WORD.matcher(text.toLowerCase(Locale.ROOT)).results().map(MatchResult::group).toList();
  }

  /** Whether the word stands in a literal, or in double quotes, which may make one. */
  boolean mentionsInQuotes(String word) {
    return tokens.orElse(List.of()).stream()
        .anyMatch(token -> token.keyword().isEmpty() && mentions(token.text(), word));
  }

  static boolean mentions(String text, String word) {
    String whole = "(?<![\\p{L}\\p{N}_])%s(?![\\p{L}\\p{N}_])";
    return Pattern.compile(whole.formatted(Pattern.quote(word.toLowerCase(Locale.ROOT))))
        .matcher(text.toLowerCase(Locale.ROOT))
        .find();
  }

  /** The text in each {@code IDENTIFIER(...)}, or nothing where that is more than one literal. */
  List<Optional<String>> computedNames() {
    List<SqlToken> all = tokens.orElse(List.of());
    List<Optional<String>> computed = new ArrayList<>();
    for (int i = 0; i + 3 < all.size(); i++) {
      if (all.get(i).keyword().equals("identifier") && all.get(i + 1).keyword().equals("(")) {
        SqlToken argument = all.get(i + 2);
        boolean plain =
            argument.keyword().isEmpty()
                && !argument.text().contains("\\")
                && all.get(i + 3).keyword().equals(")");
        computed.add(plain ? Optional.of(argument.value()) : Optional.empty());
      }
    }
    return computed;
  }

  /** Each entry of the source catalog that the query may read. A name may have several readings. */
  public List<Reading> readings() {
    List<SqlName> read = new ArrayList<>(names);
    read.removeIf(name -> name.role() != SqlName.Role.TABLE);
    for (Optional<String> computed : computedNames()) {
      computed.flatMap(text -> SqlNames.in(text, dialect)).ifPresent(read::addAll);
    }
    List<Reading> readings = new ArrayList<>();
    for (SqlName name : read) {
      TableName table = split(name.parts());
      if (isInSource(table) || mayBeInSource(table)) {
        addReadings(table, readings);
      }
    }
    return readings;
  }

  private void addReadings(TableName table, List<Reading> readings) {
    Optional<String> catalog = table.catalog().or(() -> version.findText("default-catalog"));
    List<String> path = pathOf(table);
    readings.add(new Reading(catalog, path));
    List<String> allButLast = path.subList(0, path.size() - 1);
    if (dialect == SqlDialect.TRINO && table.table().contains("$")) {
      // "t$files" is a metadata table of t.
      List<String> owner = new ArrayList<>(allButLast);
      owner.add(table.table().substring(0, table.table().lastIndexOf('$')));
      readings.add(new Reading(catalog, owner));
    }
    if (!dialect.hasThreePartNames() && table.namespace().size() > 1) {
      // db.t.files may be a metadata table of db.t, or a table of a catalog named db.
      readings.add(new Reading(catalog, allButLast));
      if (table.catalog().isEmpty() && mapping.choices().catalogs().isEmpty()) {
        readings.add(new Reading(Optional.of(path.get(0)), path.subList(1, path.size())));
      }
    }
  }

  /** Where names may have any number of parts, only a known catalog is taken for one. */
  TableName split(List<String> parts) {
    int last = parts.size() - 1;
    boolean hasCatalog = last >= 2 && (dialect.hasThreePartNames() || isKnownCatalog(parts.get(0)));
    List<String> namespace = parts.subList(hasCatalog ? 1 : 0, last);
    if (dialect == SqlDialect.TRINO && namespace.size() == 1) {
      // Trino writes the levels of a namespace as one part, such as "sales.emea".
      namespace = List.of(namespace.get(0).split("\\.", -1));
    }
    return new TableName(
        hasCatalog ? Optional.of(parts.get(0)) : Optional.empty(), namespace, parts.get(last));
  }

  private boolean isKnownCatalog(String name) {
    return mapping.isSource(name) || isDefaultCatalog(name);
  }

  private boolean isDefaultCatalog(String name) {
    return version.findText("default-catalog").filter(name::equalsIgnoreCase).isPresent();
  }

  boolean isInSource(TableName table) {
    if (table.catalog().isEmpty() || isDefaultCatalog(table.catalog().get())) {
      return mapping.defaultsToSource(version);
    }
    return mapping.isSource(table.catalog().get());
  }

  /** Until the user has said what the engines call the source, any catalog may be it. */
  boolean mayBeInSource(TableName table) {
    return table.catalog().isPresent() && mapping.choices().catalogs().isEmpty();
  }

  /** The table's namespace, whether it is written or the default, and then its name. */
  List<String> pathOf(TableName table) {
    List<String> path =
        new ArrayList<>(
            table.namespace().isEmpty() ? version.texts("default-namespace") : table.namespace());
    path.add(table.table());
    return path;
  }
}
