package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.TypedText;
import dev.icetug.core.storage.Storage;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Catalogs as a user defined them: {@code NAME.key=value} lines, or a {@code spark-defaults.conf}.
 */
public final class CatalogDefinitions {
  private static final String SPARK_CATALOG = "spark.sql.catalog.";
  private static final String SPARK_HADOOP = "spark.hadoop.";
  private static final Pattern SETTING = Pattern.compile("([^\\h=:]+)(?:\\h*[=:]\\h*|\\h+)(.*)");

  private final String file;
  private final Map<String, Map<String, String>> catalogs = new TreeMap<>();
  private final Map<String, String> hadoop = new HashMap<>();
  private final Map<String, Long> definedAt = new HashMap<>();

  private CatalogDefinitions(String file) {
    this.file = file;
  }

  /** No line is ever quoted in a message, since it may hold a password. */
  public static CatalogDefinitions read(Storage storage, String file) {
    CatalogDefinitions definitions = new CatalogDefinitions(file);
    StringBuilder continued = new StringBuilder();
    TypedText.forEachLine(
        storage,
        file,
        (number, line) -> {
          continued.append(line);
          if (line.endsWith("\\") && !line.endsWith("\\\\")) {
            continued.setLength(continued.length() - 1);
          } else {
            definitions.add(number, continued.toString());
            continued.setLength(0);
          }
        });
    return definitions;
  }

  private void add(long number, String line) {
    Matcher setting = SETTING.matcher(line);
    boolean header =
        catalogs.isEmpty()
            && line.toLowerCase(Locale.ROOT).matches("(key|name|property|setting)\\W+value");
    if (header || line.startsWith("!") || (line.startsWith("spark.") && !setting.matches())) {
      return;
    }
    if (!setting.matches() || !setting.group(1).matches("[\\w-]+\\.[^,;\"]+")) {
      throw TypedText.badLine(file, number, "it is not a setting. Write it as NAME.key=value");
    }
    String key = setting.group(1);
    String value =
        setting.group(2).replaceAll("^\"(.*)\"$", "$1").replaceAll("\\\\([\\\\:=# ])", "$1");
    if (key.startsWith(SPARK_HADOOP)) {
      hadoop.put(key.substring(SPARK_HADOOP.length()), value);
    } else if (key.startsWith(SPARK_CATALOG)
        || !key.startsWith("spark.")
        || key.matches("spark\\.(type|uri|warehouse|catalog-impl)")) {
      String[] parts =
          key.substring(key.startsWith(SPARK_CATALOG) ? SPARK_CATALOG.length() : 0).split("\\.", 2);
      Map<String, String> catalog = catalogs.computeIfAbsent(parts[0], unused -> new HashMap<>());
      String earlier = parts.length == 2 ? catalog.put(parts[1], value) : null;
      if (earlier != null && !earlier.equals(value)) {
        throw TypedText.badLine(
            file,
            number,
            "it gives %s another value than line %d does. Keep one of them"
                .formatted(key, definedAt.get(key)));
      }
      definedAt.put(key, number);
    }
  }

  /** A catalog's properties. Those that begin with {@code hadoop.} are Hadoop settings. */
  public Map<String, String> properties(String name) {
    Map<String, String> own = catalogs.get(name);
    if (own == null) {
      throw new IcetugException(
          ErrorCode.USAGE,
          "%s defines no catalog named %s. It has: %s."
              .formatted(
                  file, name, catalogs.isEmpty() ? "none" : String.join(", ", catalogs.keySet())));
    }
    Map<String, String> all = new HashMap<>();
    hadoop.forEach((key, value) -> all.put("hadoop." + key, value));
    all.putAll(own);
    if (!all.containsKey("type")
        && !all.containsKey("catalog-impl")
        && !all.getOrDefault("uri", "thrift:").startsWith("thrift:")) {
      throw new IcetugException(
          ErrorCode.BAD_INPUT_FILE,
          "%s gives the catalog %s no type. Add %s.type= with rest, hive, glue, jdbc or hadoop."
              .formatted(file, name, name));
    }
    return all;
  }
}
