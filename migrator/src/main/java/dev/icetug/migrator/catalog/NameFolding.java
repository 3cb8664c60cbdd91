package dev.icetug.migrator.catalog;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Which differences between two names a catalog does not see.
 *
 * @param joinsLevels whether it stores a namespace as one text with dots
 */
public record NameFolding(boolean ignoresCase, boolean ignoresAccents, boolean joinsLevels) {
  /** It may ask the catalog. */
  public static NameFolding of(TableCatalog catalog) {
    return catalog.call("look at its settings", () -> learn(catalog));
  }

  private static NameFolding learn(TableCatalog catalog) {
    CatalogOperations operations = catalog.operations();
    if (operations instanceof JdbcOperations database) {
      return new NameFolding(database.takesForOne('e', 'E'), database.takesForOne('e', 'é'), true);
    }
    boolean ignoresCase =
        operations instanceof Metastore
            || (operations.catalog instanceof RESTCatalog rest
                && (operations.rules() instanceof LakekeeperRules
                    || isAwsOrUnity(rest.properties())
                    || findsNamespaceInOtherCase(rest)));
    return new NameFolding(ignoresCase, false, false);
  }

  /** Databricks stores names in lower case. Unity's open source server depends on its database. */
  private static boolean isAwsOrUnity(Map<String, String> properties) {
    return Set.of("glue", "s3tables").contains(properties.getOrDefault("rest.signing-name", ""))
        || properties.getOrDefault("uri", "").contains("/unity-catalog/");
  }

  /** Any other server may stand in front of a metastore, as Gravitino does. */
  private static boolean findsNamespaceInOtherCase(RESTCatalog rest) {
    try {
      List<Namespace> listed = rest.listNamespaces();
      for (Namespace namespace : listed) {
        Namespace capitals = Namespace.of(namespace.level(0).toUpperCase(Locale.ROOT));
        if (namespace.length() == 1 && !listed.contains(capitals)) {
          return rest.namespaceExists(capitals);
        }
      }
      return false;
    } catch (ForbiddenException | BadRequestException | IllegalArgumentException willNotSay) {
      return false;
    }
  }

  /** Whether a listing may spell an entry otherwise than a request that finds it. */
  public boolean foldsLetters() {
    return ignoresCase || ignoresAccents;
  }

  /** Equal for any two namespaces that the catalog takes for one. */
  public List<String> key(Namespace namespace) {
    List<String> levels = joinsLevels ? List.of(namespace.toString()) : List.of(namespace.levels());
    return levels.stream().map(this::fold).toList();
  }

  /** Equal for any two names that the catalog takes for one. */
  public List<String> key(TableIdentifier name) {
    List<String> key = new ArrayList<>(key(name.namespace()));
    key.add(fold(name.name()));
    return key;
  }

  /** A collation that ignores case also ignores how a letter is composed, and its width. */
  private String fold(String name) {
    String folded = foldsLetters() ? Normalizer.normalize(name, Normalizer.Form.NFKD) : name;
    if (ignoresAccents) {
      folded = folded.replaceAll("\\p{M}", "");
    }
    return ignoresCase ? folded.toLowerCase(Locale.ROOT) : folded;
  }
}
