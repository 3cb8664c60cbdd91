package dev.icetug.migrator.catalog;

import dev.icetug.core.table.MetadataFiles;
import dev.icetug.rewriter.metadata.TableOutline;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A table as a catalog will be asked to register it.
 *
 * @param properties its properties, with any paths in them as they are at the target
 */
public record Candidate(
    TableIdentifier name,
    String uuid,
    String location,
    String metadataFile,
    int formatVersion,
    Map<String, String> properties) {
  /** {@code relocate} gives the place at the target of each location in the outline. */
  public static Candidate of(
      TableIdentifier name,
      TableOutline outline,
      String metadataFile,
      UnaryOperator<String> relocate) {
    Map<String, String> properties = new TreeMap<>(outline.properties());
    properties.replaceAll(
        (key, value) ->
            MetadataFiles.PATH_PROPERTIES.contains(key) ? relocate.apply(value) : value);
    return new Candidate(
        name,
        outline.uuid(),
        relocate.apply(outline.location()),
        metadataFile,
        outline.formatVersion(),
        properties);
  }

  /** Those of the properties that send new files to another folder. */
  Map<String, String> writePaths() {
    Map<String, String> paths = new TreeMap<>(properties);
    paths.keySet().retainAll(Set.of("write.data.path", "write.metadata.path"));
    return paths;
  }
}
