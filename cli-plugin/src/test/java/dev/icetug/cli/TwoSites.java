package dev.icetug.cli;

import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.testkit.TestViews;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;

/** Two warehouses, {@code old} and {@code new}, each with a catalog of the same name. */
final class TwoSites {
  static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  private final Path root;
  private final Map<String, Catalog> catalogs = new HashMap<>();

  TwoSites(Path root) throws IOException {
    this.root = root;
    StringBuilder definitions = new StringBuilder();
    for (String site : List.of("old", "new")) {
      Map<String, String> properties =
          Cli.jdbc(Files.createDirectory(root.resolve(site + "-catalog")));
      catalogs.put(site, Cli.connect(site, properties));
      definitions.append(Cli.definition(site, properties));
    }
    Files.writeString(root.resolve("catalogs"), definitions);
    ((SupportsNamespaces) catalogs.get("old")).createNamespace(NAME.namespace());
  }

  TestTable create(Map<String, String> properties) {
    catalogs
        .get("old")
        .createTable(
            NAME, TestTable.SCHEMA, PartitionSpec.unpartitioned(), root + "/old/db/t", properties);
    return at("old");
  }

  /** Creates another table at the old site, in the folder that its name suggests. */
  TestTable create(String name) {
    return create(name, root.resolve("old/" + name.replace('.', '/')));
  }

  TestTable create(String name, Path folder) {
    TableIdentifier identifier = TableIdentifier.parse(name);
    if (!namespaces("old").namespaceExists(identifier.namespace())) {
      namespaces("old").createNamespace(identifier.namespace());
    }
    return new TestTable(
        catalog("old")
            .createTable(
                identifier,
                TestTable.SCHEMA,
                PartitionSpec.unpartitioned(),
                folder.toString(),
                Map.of()));
  }

  void createView(String name, String sql) {
    views("old").create(name, root + "/old/" + name.replace('.', '/'), sql);
  }

  TestViews views(String site) {
    return new TestViews(catalog(site));
  }

  SupportsNamespaces namespaces(String site) {
    return (SupportsNamespaces) catalog(site);
  }

  /** The options that select every table of one site, and name no target. */
  List<String> only(String site) {
    return Cli.words("--catalogs", root.resolve("catalogs"), "--source-catalog", site);
  }

  Cli.Run migrate(Object... more) {
    return Cli.run("migrate", from("old", "new"), more);
  }

  /** Where the move puts a file of the old site. */
  Path copyOf(DataFile file) {
    return root.resolve("new").resolve(root.resolve("old").relativize(Path.of(file.location())));
  }

  Catalog catalog(String site) {
    return catalogs.get(site);
  }

  TestTable at(String site) {
    return new TestTable(catalog(site).loadTable(NAME));
  }

  /** Reads the table while the other site's files are out of reach. */
  List<Long> ids(String site) throws IOException {
    Path other = root.resolve(site.equals("old") ? "new" : "old");
    Path hidden = Files.move(other, root.resolve("hidden"));
    try {
      return Reading.ids(at(site).table());
    } finally {
      Files.move(hidden, other);
    }
  }

  /** The options that select every table of one site for the other. */
  List<String> from(String source, String target) {
    return Cli.words(
        "--catalogs",
        root.resolve("catalogs"),
        "--source-catalog",
        source,
        "--target-catalog",
        target,
        "-s",
        root.resolve(source),
        "-t",
        root.resolve(target));
  }
}
