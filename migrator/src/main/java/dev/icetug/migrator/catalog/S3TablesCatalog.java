package dev.icetug.migrator.catalog;

import java.io.Closeable;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.Configurable;
import org.jspecify.annotations.Nullable;

/**
 * One table bucket of Amazon S3 Tables, as far as a move needs it for an Iceberg catalog. Iceberg
 * makes this class by name.
 */
public final class S3TablesCatalog
    implements Catalog, SupportsNamespaces, Configurable<Configuration>, Closeable {
  private static final String AMAZONS_CLASS = "software.amazon.s3tables.iceberg.S3TablesCatalog";
  private static final Pattern BUCKET_ARN =
      Pattern.compile("arn:aws[-a-z]*:s3tables:([-a-z0-9]+):\\d{12}:bucket/[-a-z0-9_]{3,63}");

  private final CatalogFileIO io = new CatalogFileIO();
  private String name = "";
  private @Nullable Configuration conf;
  private @Nullable S3TablesApi api;

  /** A definition for Spark names Amazon's class in place of a type. */
  static boolean isDefinedBy(Map<String, String> properties) {
    return "s3tables".equalsIgnoreCase(properties.get("type"))
        || AMAZONS_CLASS.equals(properties.get("catalog-impl"));
  }

  /** Adds the region that a table bucket's ARN names. Any other catalog's properties stay. */
  static Map<String, String> withRegion(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    regionOf(properties).ifPresent(region -> all.putIfAbsent("client.region", region));
    return all;
  }

  private static Optional<String> regionOf(Map<String, String> properties) {
    Matcher arn = BUCKET_ARN.matcher(properties.getOrDefault("warehouse", ""));
    return arn.matches() ? Optional.of(arn.group(1)) : Optional.empty();
  }

  /** Iceberg calls this before {@link #initialize}. */
  @Override
  public void setConf(Configuration settings) {
    conf = settings;
  }

  @Override
  public void initialize(String catalogName, Map<String, String> properties) {
    String region =
        regionOf(properties)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "its warehouse must be the ARN of a table bucket, as in"
                            + " arn:aws:s3tables:REGION:ACCOUNT:bucket/NAME"));
    name = catalogName;
    io.initialize(properties);
    api =
        new S3TablesApi(
            new SignedClient(
                "s3tables",
                region,
                endpoint(properties, region),
                withRegion(properties),
                Objects.requireNonNull(conf)),
            properties.getOrDefault("warehouse", ""));
  }

  private static URI endpoint(Map<String, String> properties, String region) {
    String domain = region.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    URI endpoint =
        URI.create(
            Stream.of(
                    properties.get("s3tables.endpoint"),
                    System.getenv("AWS_ENDPOINT_URL_S3TABLES"),
                    System.getenv("AWS_ENDPOINT_URL"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("https://s3tables.%s.%s".formatted(region, domain)));
    if (endpoint.getHost() == null) {
      throw new IllegalArgumentException("its endpoint must be a URL, as in https://host");
    }
    return endpoint;
  }

  S3TablesApi api() {
    return Objects.requireNonNull(api);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return S3TablesRules.isNamespace(namespace) ? api().tables(namespace) : List.of();
  }

  /** The table cannot be committed to. */
  @Override
  public Table loadTable(TableIdentifier table) {
    String pointer =
        api()
            .table(table)
            .flatMap(S3TablesApi.Entry::pointer)
            .orElseThrow(() -> new NoSuchTableException("There is no table %s", table));
    return new BaseTable(new StaticTableOperations(pointer, io), table.toString());
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    throw S3TablesOperations.neverDropped(table);
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    api().rename(from, to);
  }

  /** A namespace has no properties here, so they are left out. */
  @Override
  public void createNamespace(Namespace namespace, Map<String, String> properties) {
    if (!S3TablesRules.isUsersNamespace(namespace)) {
      throw new IllegalArgumentException("S3 Tables does not allow that name");
    }
    if (!api().createNamespace(namespace)) {
      throw new AlreadyExistsException("The namespace %s exists", namespace);
    }
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    return parent.isEmpty() ? api().namespaces() : List.of();
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
    if (!api().hasNamespace(namespace)) {
      throw new NoSuchNamespaceException("There is no namespace %s", namespace);
    }
    return Map.of();
  }

  @Override
  public boolean dropNamespace(Namespace namespace) {
    throw new UnsupportedOperationException("icetug drops no namespace of S3 Tables");
  }

  @Override
  public boolean setProperties(Namespace namespace, Map<String, String> properties) {
    throw new UnsupportedOperationException("a namespace of S3 Tables has no properties");
  }

  @Override
  public boolean removeProperties(Namespace namespace, Set<String> keys) {
    return false;
  }

  @Override
  public void close() {
    api().client().close();
  }
}
