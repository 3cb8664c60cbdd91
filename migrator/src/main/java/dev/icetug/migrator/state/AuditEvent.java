package dev.icetug.migrator.state;

import dev.icetug.core.JsonObject;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.rewriter.metadata.RecordedSize;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * One thing that somebody did, as the state records it for an auditor.
 *
 * @param actor the user and the machine
 * @param facts depend on the kind, and hold no secret
 */
public record AuditEvent(Instant time, String actor, Kind kind, JsonObject facts) {
  /** The first two are about a run, and the others about one table. */
  public enum Kind {
    STARTED,
    ENDED,
    VERIFIED,
    REGISTERED,
    RETIRED,

    PRUNED,
    /** The target's entry was dropped, because the source's was. */
    DROPPED,
    UPGRADED,
    DOWNGRADED,
    /** Lost or damaged files of a copy were written again. */
    MENDED,
    /** A step that a run was about to take, and whose outcome no run has recorded yet. */
    INTENDED;

    boolean isOfFirstVersion() {
      return compareTo(RETIRED) <= 0;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static AuditEvent now(Kind kind, JsonObject facts) {
    return new AuditEvent(Instant.now(), Actor.describe(), kind, facts);
  }

  /** {@code sourceWritten} is the time that the source's metadata file records. */
  public static AuditEvent verified(
      String table, Verification check, long sourceWritten, RecordedSize size) {
    VerifyOptions options = check.options();
    return now(
        Kind.VERIFIED,
        new JsonObject()
            .put("table", table)
            .put("outcome", label(check.outcome()))
            .put("level", label(options.level()))
            .put("scope", options.sample() < 1 ? "sample" : label(check.scope()))
            .put("current_snapshot_only", options.equivalence().currentSnapshotOnly())
            .put("source_metadata", check.source().metadataFile())
            .put("source_written_ms", sourceWritten)
            .put("target_metadata", check.target().metadataFile())
            .put("shares_storage", label(check.sharing()))
            .put("findings", check.codes().stream().map(FindingCode::name).toList())
            .put("rows", size.rows().orElse(null))
            .put("bytes", size.bytes().orElse(null)));
  }

  /** {@code sourceCatalog} is empty for a table that was given by its location. */
  public static AuditEvent registered(
      String table,
      String catalog,
      TableIdentifier name,
      String metadataFile,
      String sourceCatalog) {
    return now(
        Kind.REGISTERED,
        new JsonObject()
            .put("table", table)
            .put("catalog", catalog)
            .put("entry", TableNames.quoted(name))
            .put("target_metadata", metadataFile)
            .put("source_catalog", sourceCatalog));
  }

  /** The registration of a file in place of one that is gone. */
  public static AuditEvent mended(
      String table, String catalog, TableIdentifier name, String metadataFile, String lostFile) {
    return now(
        Kind.REGISTERED,
        registered(table, catalog, name, metadataFile, "").facts().put("lost_metadata", lostFile));
  }

  public static AuditEvent retired(String table, String catalog, String metadataFile) {
    return now(
        Kind.RETIRED,
        new JsonObject()
            .put("table", table)
            .put("catalog", catalog)
            .put("source_metadata", metadataFile));
  }

  public static AuditEvent downgraded(
      String table, String catalog, String fromMetadata, String toMetadata) {
    return of(
        Kind.DOWNGRADED,
        table,
        new JsonObject()
            .put("catalog", catalog)
            .put("source_metadata", fromMetadata)
            .put("target_metadata", toMetadata));
  }

  /** An event about one table, with any further facts. */
  public static AuditEvent of(Kind kind, String table, JsonObject facts) {
    JsonObject all = new JsonObject().put("table", table);
    all.values().putAll(facts.values());
    return now(kind, all);
  }

  /** The id that an intent shares with its outcome. It is empty if there was no intent. */
  String step() {
    return text("step");
  }

  boolean isOrIntends(Kind wanted) {
    return kind == wanted || (kind == Kind.INTENDED && text("intent").equals(wanted.label()));
  }

  /** Marks an event that a replica repeats, so that it is folded with those like it. */
  public AuditEvent asRoutine() {
    return with(kind, "routine", true);
  }

  boolean isRoutine() {
    return facts.flag("routine");
  }

  boolean isSettledLater() {
    return facts.flag("settled_later");
  }

  /** How many events this one stands for. */
  public long times() {
    return facts.findNumber("times").orElse(1L);
  }

  /** The time of the first event that this one stands for. */
  public Instant since() {
    return facts.findText("since").map(Instant::parse).orElse(time);
  }

  AuditEvent asNewStep() {
    return asStep(UUID.randomUUID().toString());
  }

  AuditEvent asStep(String id) {
    return with(kind, "step", id);
  }

  AuditEvent settledLater() {
    return with(kind, "settled_later", true);
  }

  AuditEvent asIntended() {
    return with(Kind.INTENDED, "intent", kind.label());
  }

  private AuditEvent with(Kind newKind, String fact, Object value) {
    JsonObject more = new JsonObject();
    more.values().putAll(facts.values());
    more.values().remove("event");
    return new AuditEvent(time, actor, newKind, more.put(fact, value));
  }

  /**
   * Oldest first. An event is stored twice after a kill in the middle of a merge, or of a settling.
   */
  public static List<AuditEvent> distinct(List<AuditEvent> events) {
    Map<String, AuditEvent> byIdentity = new LinkedHashMap<>();
    for (AuditEvent event : events) {
      byIdentity.putIfAbsent(
          event.step().isEmpty() ? event.toJson().values().toString() : event.step(), event);
    }
    return byIdentity.values().stream().sorted(Comparator.comparing(AuditEvent::time)).toList();
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Empty if the event has no such fact. */
  public String text(String fact) {
    return facts.findText(fact).orElse("");
  }

  /** A pass that relied on an earlier one for expired snapshots proves nothing new about them. */
  public boolean isWholePass() {
    return kind == Kind.VERIFIED
        && text("outcome").equals("pass")
        && text("scope").equals("whole")
        && !facts.texts("findings").contains(FindingCode.HISTORY_EXPIRED.name());
  }

  /** The level of a verification. */
  public VerifyOptions.Level level() {
    return VerifyOptions.Level.valueOf(text("level").toUpperCase(Locale.ROOT));
  }

  /** The keys of both the saved state and the commands' output. */
  public JsonObject toJson() {
    JsonObject json =
        new JsonObject()
            .put("time", time.toString())
            .put("actor", actor)
            .put("event", kind.label());
    json.values().putAll(facts.values());
    return json;
  }

  static AuditEvent fromJson(JsonObject json) {
    return new AuditEvent(
        Instant.parse(json.text("time")),
        json.text("actor"),
        Kind.valueOf(json.text("event").toUpperCase(Locale.ROOT)),
        json);
  }
}
