package dev.icetug.rewriter;

import com.fasterxml.jackson.core.JsonParser;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Limits;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.rewriter.avro.AvroFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Tells whether a rewritten file that an earlier run left at the target can stand for the one that
 * this run makes. Their bytes differ if another deflater wrote it, or if maintenance has since
 * removed files that the rewrite looks at.
 */
final class Leftovers {
  /** The lists of a metadata file from which a rewrite drops the files that no longer exist. */
  private static final List<String> THINNED_KEYS =
      List.of("metadata-log", "statistics", "partition-statistics");

  private Leftovers() {}

  static boolean meansTheSame(
      FileKind kind, String target, SeekableInput fresh, SeekableInput found) {
    try {
      if (kind.publishes()) {
        return lastingFields(target, fresh).equals(lastingFields(target, found));
      }
      if (kind == FileKind.MANIFEST) {
        return ManifestEntry.digest(target, fresh).equals(ManifestEntry.digest(target, found));
      }
      return AvroFile.isAvro(fresh)
          && new AvroFile(target, fresh).hasSameContentAs(new AvroFile(target, found));
    } catch (IOException | RuntimeException e) {
      if (e instanceof IcetugException failure
          && failure.code() == ErrorCode.STORAGE_FAILURE
          && !LostBytes.areCauseOf(failure)) {
        throw failure;
      }
      return false;
    }
  }

  private static Map<String, ?> lastingFields(String location, SeekableInput in)
      throws IOException {
    // The parser closes what it reads, and the caller still needs the file.
    SeekableInput copy =
        SeekableInput.of(in.readRange(0, Math.min(in.length(), Limits.JSON_BYTES)));
    try (JsonParser parser = MetadataFiles.parser(location, copy)) {
      JsonObject metadata = Json.readObject(parser);
      MetadataFiles.expectEnd(parser);
      THINNED_KEYS.forEach(metadata.values()::remove);
      return metadata.values();
    }
  }
}
