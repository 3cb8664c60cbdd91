package dev.icetug.options;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.sql.QueryText;
import dev.icetug.core.sql.ViewChoices;
import dev.icetug.core.sql.ViewChoices.Representation;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.text.TextFile;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.TableNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The options that say what becomes of the names in views. */
final class ViewOptions {
  private static final Pattern WITH_DIALECT = Pattern.compile("(.+)@([\\w-]+)");

  @Option(
      names = "--rename-catalog",
      paramLabel = "OLD=NEW",
      order = 57,
      description =
          "In views, replace the name that engines have for the source catalog. OLD=OLD keeps it.")
  private List<String> catalogs = new ArrayList<>();

  @Option(
      names = "--view-sql",
      paramLabel = "VIEW=FILE",
      order = 58,
      description = "Give a view the SQL in this file. VIEW@DIALECT chooses one of its dialects.")
  private List<String> sql = new ArrayList<>();

  @Option(
      names = "--accept-view",
      paramLabel = "VIEW",
      order = 58,
      description = "Keep this view's SQL as it is, whatever it names.")
  private List<String> accepted = new ArrayList<>();

  ViewChoices choices(SharedOptions shared, Inputs inputs) {
    Map<String, String> files = pairs("--view-sql", "VIEW=FILE", sql);
    Map<Representation, String> given = new HashMap<>();
    if (!files.isEmpty()) {
      try (StoragePair plain = shared.stores(inputs).open(CatalogPair.NONE)) {
        files.forEach(
            (view, file) ->
                given.put(representation(view), query(file, TextFile.read(plain.source(), file))));
      }
    }
    return new ViewChoices(
        pairs("--rename-catalog", "OLD=NEW", catalogs),
        given,
        accepted.stream().map(ViewOptions::viewName).collect(Collectors.toSet()));
  }

  private static Map<String, String> pairs(String option, String form, List<String> typed) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : typed) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
        throw IcetugException.usage(
            "%s needs the form %s, and was given \"%s\".".formatted(option, form, pair));
      }
      String value = parts[1].strip();
      String other = pairs.put(parts[0].strip(), value);
      if (other != null && !other.equals(value)) {
        throw IcetugException.usage(
            "%s gives %s both %s and %s.".formatted(option, parts[0].strip(), other, value),
            "Keep one of them.");
      }
    }
    return pairs;
  }

  private static Representation representation(String typed) {
    Matcher parts = WITH_DIALECT.matcher(typed);
    return parts.matches()
        ? new Representation(viewName(parts.group(1)), parts.group(2).toLowerCase(Locale.ROOT))
        : new Representation(viewName(typed), "");
  }

  /** A view that is chosen by its location has that for its name. */
  private static String viewName(String typed) {
    return typed.contains("/") ? typed : TableNames.printed(TableNames.parse(typed.strip()));
  }

  /** Editors end a statement with a semicolon, which a view's SQL must not have. */
  private static String query(String file, String text) {
    String query = TextFile.strip(text.replace("\r\n", "\n"));
    if (query.endsWith(";")) {
      query = TextFile.strip(query.substring(0, query.length() - 1));
    }
    if (!QueryText.isQuery(query)) {
      throw new IcetugException(
          ErrorCode.BAD_INPUT_FILE,
          file,
          "%s does not hold one query.".formatted(file),
          "Save the view's SELECT in it, without CREATE VIEW and without other statements.");
    }
    if (QueryText.hasStrayCharacter(query)) {
      throw new IcetugException(
          ErrorCode.BAD_INPUT_FILE,
          file,
          "%s has a no-break space or a NUL outside quotes.".formatted(file),
          "Replace it with a plain space.");
    }
    return query;
  }
}
