package dev.icetug.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/** Commits as a Hadoop table does, with numbered files and a version hint, through any FileIO. */
final class FolderOperations implements TableOperations {
  private final FileIO io;
  private @Nullable TableMetadata current;
  private int version;

  FolderOperations(FileIO io) {
    this.io = io;
  }

  FolderOperations(FileIO io, String metadataFile) {
    this(io);
    this.current = TableMetadataParser.read(io, metadataFile);
    this.version = Integer.parseInt(metadataFile.replaceAll(".*/v?(\\d+)[^/]*$", "$1"));
  }

  @Override
  public @Nullable TableMetadata current() {
    return current;
  }

  @Override
  public @Nullable TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata metadata) {
    boolean gzip = metadata.property(TableProperties.METADATA_COMPRESSION, "none").equals("gzip");
    String file = location(metadata, "v" + ++version + (gzip ? ".gz" : "") + ".metadata.json");
    TableMetadataParser.write(metadata, io.newOutputFile(file));
    try (OutputStream hint =
        io.newOutputFile(location(metadata, "version-hint.text")).createOrOverwrite()) {
      hint.write(Integer.toString(version).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    current = TableMetadataParser.read(io, file);
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return location(requireNonNull(current), name);
  }

  private static String location(TableMetadata table, String name) {
    return table.property(TableProperties.WRITE_METADATA_LOCATION, table.location() + "/metadata")
        + "/"
        + name;
  }

  @Override
  public LocationProvider locationProvider() {
    TableMetadata table = requireNonNull(current);
    return LocationProviders.locationsFor(table.location(), table.properties());
  }
}
