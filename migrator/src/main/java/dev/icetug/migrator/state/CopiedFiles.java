package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.WorkFolder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The files that icetug put at the target for one table. A file is recorded before it is written,
 * so the record may name one that never arrived, or name one twice. Object stores cannot append, so
 * the record is a folder of parts.
 */
public record CopiedFiles(WorkFolder folder) {
  private static final String FORMAT = "icetug-copied-files";
  private static final int VERSION = 1;
  private static final String SUFFIX = ".json.gz";
  private static final int MERGED_AT_ONCE = 16;

  /** A part with so many entries is full, and is never merged. Any other is small. */
  private static final int FULL_ENTRIES = 1000;

  private static final String FULL_PREFIX = "full-";

  /**
   * One file at the target.
   *
   * @param sources what it was made from; several if mappings share a target
   * @param versionMillis the time of the version that it was copied for
   * @param unreachableSince from when the target's current version is known not to reach it
   */
  public record Entry(
      String target, List<String> sources, long versionMillis, Optional<Instant> unreachableSince) {
    public Entry withUnreachableSince(Optional<Instant> time) {
      return new Entry(target, sources, versionMillis, time);
    }
  }

  /** Writes a new part. */
  public void add(List<Entry> entries) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION)
            .put("files", entries.stream().map(CopiedFiles::toJson).toList());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(Json.bytes(json));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String name = (entries.size() >= FULL_ENTRIES ? FULL_PREFIX : "") + UUID.randomUUID() + SUFFIX;
    folder.storage().write(folder.resolve(name), bytes.toByteArray(), WriteMode.REPLACE);
  }

  private static JsonObject toJson(Entry entry) {
    JsonObject json =
        new JsonObject()
            .put("target", entry.target())
            .put("sources", entry.sources())
            .put("version_ms", entry.versionMillis());
    entry.unreachableSince().ifPresent(time -> json.put("unreachable_since", time.toString()));
    return json;
  }

  /**
   * Merges small parts, of which each catch-up adds one. The merged part is written before any is
   * deleted, so that a kill loses no entry. A damaged part is left alone.
   */
  void compact() {
    List<String> small =
        parts().stream()
            .filter(part -> !Locations.name(part).startsWith(FULL_PREFIX))
            .limit(2L * MERGED_AT_ONCE)
            .toList();
    if (small.size() < MERGED_AT_ONCE) {
      return;
    }
    Set<Entry> entries = new LinkedHashSet<>();
    List<String> merged = new ArrayList<>();
    for (String part : small) {
      Optional<List<Entry>> found = read(part, new Warnings());
      if (found.isPresent()) {
        entries.addAll(found.get());
        merged.add(part);
      }
      if (entries.size() >= FULL_ENTRIES) {
        break;
      }
    }
    // A full part of an earlier release is written again, under a name that says that it is full.
    if (merged.size() > 1 || entries.size() >= FULL_ENTRIES) {
      add(List.copyOf(entries));
      merged.forEach(this::delete);
    }
  }

  /** The locations of the parts. */
  public List<String> parts() {
    return folder.storage().list(folder.location()).stream()
        .map(FileInfo::name)
        .filter(name -> name.endsWith(SUFFIX))
        .map(folder::resolve)
        .toList();
  }

  /**
   * Nothing for a part that another run has merged away, or that is damaged, which is a warning.
   */
  public Optional<List<Entry>> read(String part, Warnings warnings) {
    try (InputStream in =
        new GZIPInputStream(new ByteArrayInputStream(folder.storage().read(part)))) {
      JsonObject json = Json.parse(in.readAllBytes());
      StoredFormat.checkOwn(part, json, FORMAT, VERSION);
      return Optional.of(json.objects("files").stream().map(CopiedFiles::fromJson).toList());
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      warnings.add(
          Warnings.Code.RECORD_DAMAGED,
          part,
          "%s is damaged (%s), so the files that it records are never pruned. Delete it to end this warning."
              .formatted(part, IcetugException.reason(e)));
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static Entry fromJson(JsonObject json) {
    return new Entry(
        json.text("target"),
        json.texts("sources"),
        json.number("version_ms"),
        json.findText("unreachable_since").map(Instant::parse));
  }

  public void delete(String part) {
    folder.storage().delete(part);
  }
}
