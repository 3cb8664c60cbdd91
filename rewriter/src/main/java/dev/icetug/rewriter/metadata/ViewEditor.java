package dev.icetug.rewriter.metadata;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.table.MetadataCodec;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ViewFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Relocates a view. It changes the view's locations and its default namespaces, and nothing else.
 *
 * @param namespaces gives the levels of a namespace as the target catalog names it
 */
public record ViewEditor(PrefixMap map, UnaryOperator<List<String>> namespaces) {
  /** The new file's bytes, compressed as the old ones are. */
  public byte[] rewrite(ViewFile original) {
    JsonObject view = ViewFile.parse(original.file(), original.bytes()).json();
    view.put("location", mapped(original.location(), original));
    JsonObject properties = view.object("properties");
    for (String key : MetadataFiles.PATH_PROPERTIES) {
      properties.findText(key).ifPresent(path -> properties.put(key, mapped(path, original)));
    }
    for (JsonObject version : view.objects("versions")) {
      if (version.has("default-namespace")) {
        version.put("default-namespace", namespaces.apply(version.texts("default-namespace")));
      }
    }
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream out =
        MetadataCodec.of(original.file(), SeekableInput.of(original.bytes())).compressing(stored)) {
      out.write(Json.bytes(view));
    } catch (IOException e) {
      throw Json.failure(original.file(), e);
    }
    return stored.toByteArray();
  }

  /** Refuses a location that no prefix covers. */
  public String mapped(String location, ViewFile view) {
    return map.map(location)
        .orElseThrow(
            () ->
                new IcetugException(
                    ErrorCode.UNMAPPED_LOCATION,
                    location,
                    "No prefix covers %s, which the view %s names."
                        .formatted(location, view.file()),
                    "Add a --map for it, or leave the views with --no-views."));
  }
}
