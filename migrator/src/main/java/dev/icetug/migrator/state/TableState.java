package dev.icetug.migrator.state;

import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.result.Change;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What is remembered about one table.
 *
 * @param targetEntry its quoted name in the target catalog, once it is known to have no other entry
 *     there
 * @param versions oldest first
 * @param workFolder the name of the folder that holds its staging folder, journal and backups
 * @param runFolders the other state folders whose runs have worked on the table
 */
public record TableState(
    Source source,
    String targetEntry,
    LastRun lastRun,
    List<KnownVersion> versions,
    String workFolder,
    List<String> runFolders) {
  private static final String FORMAT = "icetug-table-state";
  private static final int VERSION = 3;

  /**
   * The table at the source.
   *
   * @param entry its quoted name in the source catalog, or empty if it was given by location
   * @param retired true from just before icetug drops that entry
   */
  public record Source(String name, String uuid, String entry, boolean retired, boolean view) {}

  /**
   * How a run ended for the table.
   *
   * @param status {@link LastRun#RUNNING}, or the label of its outcome
   * @param errorCode of the error or the finding that {@code message} is about
   */
  public record Result(
      String status, Change change, Optional<String> errorCode, Optional<String> message) {
    static final Result RUNNING =
        new Result(LastRun.RUNNING, Change.NONE, Optional.empty(), Optional.empty());
  }

  /** What the last run did with the table. */
  public record LastRun(
      Result result, String sourceMetadata, long files, long bytes, Instant updated) {
    public static final String RUNNING = "running";
    static final String FAILED = "failed";

    public String status() {
      return result.status();
    }

    public Optional<String> message() {
      return result.message();
    }
  }

  /** The newest version that is published and verified. */
  public Optional<String> targetMetadata() {
    Optional<String> newest = Optional.empty();
    for (KnownVersion version : versions) {
      if (version.complete() && version.evidence().isPresent()) {
        newest = Optional.of(version.file());
      }
    }
    return newest;
  }

  /** Whether this stands in for a record that is damaged or lost. */
  public boolean isRebuilt() {
    return lastRun.result().errorCode().equals(Optional.of(RebuiltRecord.CODE));
  }

  /** Warns if this stands in for a record that is damaged or lost. */
  public void reportDamage(Warnings warnings) {
    if (isRebuilt()) {
      warnings.add(Warnings.Code.RECORD_DAMAGED, source.name(), lastRun.message().orElse(""));
    }
  }

  /** This record, with a failure that was found after its last run. */
  public TableState failedWith(String code, String message) {
    Result failure =
        new Result(
            LastRun.FAILED, lastRun.result().change(), Optional.of(code), Optional.of(message));
    LastRun failed =
        new LastRun(
            failure, lastRun.sourceMetadata(), lastRun.files(), lastRun.bytes(), lastRun.updated());
    return new TableState(source, targetEntry, failed, versions, workFolder, runFolders);
  }

  TableState withUuid(String uuid) {
    Source known = new Source(source.name(), uuid, source.entry(), source.retired(), source.view());
    return new TableState(known, targetEntry, lastRun, versions, workFolder, runFolders);
  }

  JsonObject toJson() {
    return StoredFormat.header(FORMAT, VERSION)
        .put("name", source.name())
        .put("table_uuid", source.uuid())
        .put("source_entry", source.entry())
        .put("source_retired", source.retired())
        .put("view", source.view())
        .put("target_entry", targetEntry)
        .put("status", lastRun.status())
        .put("source_metadata", lastRun.sourceMetadata())
        .put("files", lastRun.files())
        .put("bytes", lastRun.bytes())
        .put("change", lastRun.result().change().label())
        .put("error_code", lastRun.result().errorCode().orElse(null))
        .put("message", lastRun.message().orElse(null))
        .put("updated", lastRun.updated().toString())
        .put("work_folder", workFolder)
        .put("run_folders", runFolders)
        .put("versions", versions.stream().map(TableState::toJson).toList());
  }

  private static JsonObject toJson(KnownVersion version) {
    JsonObject json =
        new JsonObject()
            .put("target_metadata", version.file())
            .put("crc32c", version.crc32c())
            .put("last_updated_ms", version.lastUpdatedMillis())
            .put("pending", !version.complete());
    version.catalogFile().ifPresent(file -> json.put("catalog_file", file));
    version
        .evidence()
        .ifPresent(
            evidence ->
                json.put("level", evidence.level().name().toLowerCase(Locale.ROOT))
                    .put("terms", evidence.options())
                    .put("sealed", evidence.sealed())
                    .put("shares_storage", evidence.sharing().name().toLowerCase(Locale.ROOT)));
    return json;
  }

  /**
   * Version 1 has no UUID, one version under {@code verified}, and a work folder named as the
   * record is. Versions 1 and 2 have no {@code view}, {@code change}, {@code error_code} or {@code
   * run_folders}.
   */
  static TableState fromJson(String file, String fileName, JsonObject json) {
    StoredFormat.checkOwn(file, json, FORMAT, VERSION);
    List<JsonObject> versions =
        json.has("verified") ? List.of(json.object("verified")) : json.objects("versions");
    // Earlier releases printed a name with a dot in a part without its quotes.
    String name =
        json.findText("source_entry")
            .flatMap(TableNames::tryParse)
            .filter(TableNames::hasDottedPart)
            .map(TableNames::printed)
            .orElse(json.text("name"));
    return new TableState(
        new Source(
            name,
            json.findText("table_uuid").orElse(""),
            json.findText("source_entry").orElse(name.contains("/") ? "" : name),
            json.flag("source_retired"),
            json.flag("view")),
        json.findText("target_entry").orElse(""),
        new LastRun(
            new Result(
                json.text("status"),
                json.findText("change").map(Change::ofLabel).orElse(Change.NONE),
                json.findText("error_code"),
                json.findText("message")),
            json.text("source_metadata"),
            json.number("files"),
            json.number("bytes"),
            Instant.parse(json.text("updated"))),
        versions.stream().map(TableState::versionFromJson).toList(),
        json.findText("work_folder").orElse(fileName),
        json.texts("run_folders"));
  }

  private static KnownVersion versionFromJson(JsonObject json) {
    Optional<Evidence> evidence =
        json.findText("level")
            .map(
                level ->
                    new Evidence(
                        VerifyOptions.Level.valueOf(level.toUpperCase(Locale.ROOT)),
                        json.text("terms"),
                        Verification.Sharing.valueOf(
                            json.text("shares_storage").toUpperCase(Locale.ROOT)),
                        json.flag("sealed")));
    return new KnownVersion(
        json.text("target_metadata"),
        json.text("crc32c"),
        json.findNumber("last_updated_ms").orElse(0L),
        evidence,
        !json.flag("pending"),
        json.findText("catalog_file"));
  }
}
