package dev.icetug.migrator.catalog;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.table.MetadataCodec;
import dev.icetug.core.table.MetadataFiles;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/** Table metadata as Iceberg's own library reads it, which is stricter than icetug's readers. */
public final class LibraryMetadata {
  private LibraryMetadata() {}

  /** Reads and closes a file in any compression that icetug reads. */
  public static TableMetadata read(String file, SeekableInput in) {
    JsonNode json;
    try (in;
        JsonParser parser = MetadataFiles.parser(file, in)) {
      json = JsonUtil.mapper().readTree(parser);
    } catch (IOException | RuntimeException e) {
      throw Json.failure(file, e);
    }
    try {
      return TableMetadataParser.fromJson(file, json);
    } catch (RuntimeException e) {
      throw rejected(file, IcetugException.reason(e)).causedBy(e);
    }
  }

  /**
   * Refuses a file that no catalog could load, and closes it. The library takes the compression
   * from the name alone.
   */
  public static void requireLoadable(String file, SeekableInput in) {
    try (in) {
      Optional<String> objection = MetadataCodec.of(file, in).libraryObjection(file);
      if (objection.isPresent()) {
        throw rejected(file, objection.get());
      }
      read(file, in);
    } catch (IOException e) {
      throw Json.failure(file, e);
    }
  }

  private static IcetugException rejected(String file, String reason) {
    return new IcetugException(
        ErrorCode.UNSUPPORTED_FORMAT,
        file,
        "Iceberg's own library rejects %s: %s.".formatted(file, reason),
        "Catalogs and upgrades depend on that library. Have the table's writer commit a version"
            + " without this, or move the table without a target catalog.");
  }
}
