package dev.icetug.cli;

import dev.icetug.migrator.catalog.TableNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import picocli.CommandLine.Option;

/** The option that gives namespaces other names at the target. */
final class RenameOption {
  @Option(
      names = "--rename-namespace",
      paramLabel = "OLD=NEW",
      order = 57,
      description = "Use another namespace in the target catalog.")
  private List<String> renamed = new ArrayList<>();

  Map<Namespace, Namespace> namespaces() {
    Map<Namespace, Namespace> names = new HashMap<>();
    Pairs.settings("--rename-namespace", renamed)
        .forEach(
            (old, now) ->
                names.put(TableNames.parseNamespace(old), TableNames.parseNamespace(now)));
    return names;
  }
}
