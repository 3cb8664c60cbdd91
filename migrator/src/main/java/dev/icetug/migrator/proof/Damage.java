package dev.icetug.migrator.proof;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.JsonObject;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a check found wrong with a copy.
 *
 * @param codes of the findings, the gravest first
 * @param mendedAt the lowest level at which a pass of the whole table shows that it is mended
 * @param files at the target, as far as the findings name them
 * @param allNamed whether every file that was found with other or unreadable content is among those
 */
public record Damage(
    Instant time,
    List<String> codes,
    String message,
    Level mendedAt,
    List<String> files,
    boolean allNamed) {
  private static final int MAX_FILES = 1000;

  /** The code that stands for whatever a lost proof may have recorded. */
  public static final String PROOF_LOST = "PROOF_LOST";

  /**
   * A sound copy has these findings when either side has moved on, or when it is compared under
   * other options than it was moved with. All are about its metadata JSON, and a move notices an
   * edit of that file by its checksum.
   */
  private static final Set<FindingCode> NO_DAMAGE =
      Set.of(
          FindingCode.DIFFERENT_TABLE,
          FindingCode.TARGET_BEHIND,
          FindingCode.TARGET_AHEAD,
          FindingCode.SNAPSHOT_MISSING,
          FindingCode.METADATA_DIFFERS,
          FindingCode.METADATA_INVALID,
          FindingCode.REF_DIFFERS,
          FindingCode.PROPERTY_DIFFERS,
          FindingCode.STATISTICS_DIFFER,
          FindingCode.OUTSIDE_TARGET);

  private static final Set<String> OTHER_CONTENT =
      Set.of(FindingCode.BYTES_DIFFER.name(), FindingCode.ROWS_DIFFER.name());

  private static final Set<String> UNREADABLE_CONTENT =
      Set.of(FindingCode.FILE_CORRUPT.name(), FindingCode.WRONG_COUNT.name());

  private static final Set<String> ABSENT_CONTENT =
      Set.of(FindingCode.FILE_MISSING.name(), FindingCode.WRONG_SIZE.name());

  /** Nothing if none of the findings shows damage. */
  static Optional<Damage> in(List<BoundedGroups.Group<FindingCode, Finding>> findings) {
    List<BoundedGroups.Group<FindingCode, Finding>> damage =
        findings.stream().filter(group -> isDamage(group.key())).toList();
    List<FindingCode> codes = damage.stream().map(BoundedGroups.Group::key).toList();
    List<String> files =
        damage.stream().flatMap(group -> group.samples().stream()).map(Finding::location).toList();
    return Findings.firstProblem(damage)
        .flatMap(problem -> of(Instant.now(), codes, problem))
        .map(
            found ->
                found.naming(files, damage.stream().allMatch(group -> namesAll(group, codes))));
  }

  /** Other rows are laid at a snapshot, and a file's other bytes explain them. */
  private static boolean namesAll(
      BoundedGroups.Group<FindingCode, Finding> group, List<FindingCode> found) {
    if (group.key() == FindingCode.ROWS_DIFFER) {
      return found.contains(FindingCode.BYTES_DIFFER);
    }
    String code = group.key().name();
    boolean ofContent = OTHER_CONTENT.contains(code) || UNREADABLE_CONTENT.contains(code);
    return !ofContent
        || group.count()
            == group.samples().stream().filter(finding -> !finding.location().isEmpty()).count();
  }

  private Damage naming(List<String> locations, boolean all) {
    List<String> distinct = locations.stream().distinct().toList();
    return new Damage(
        time,
        codes,
        message,
        mendedAt,
        distinct.stream().limit(MAX_FILES).toList(),
        all && distinct.size() <= MAX_FILES);
  }

  static Optional<Damage> of(Instant time, List<FindingCode> found, String message) {
    List<FindingCode> codes = found.stream().filter(Damage::isDamage).toList();
    if (codes.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Damage(
            time,
            codes.stream().map(FindingCode::name).toList(),
            message,
            levelFor(codes),
            List.of(),
            false));
  }

  static Damage ofLostProof(String file) {
    return new Damage(
        Instant.now(),
        List.of(PROOF_LOST),
        "%s is lost or damaged, and may have recorded a failed check".formatted(file),
        Level.BYTES,
        List.of(),
        true);
  }

  private static boolean isDamage(FindingCode code) {
    return code.severity() == Finding.Severity.ERROR && !NO_DAMAGE.contains(code);
  }

  /** A missing file needs the level bytes too, since any file of its length may take its place. */
  private static Level levelFor(List<FindingCode> codes) {
    if (codes.equals(List.of(FindingCode.ATTRIBUTES_DIFFER))) {
      return Level.STRUCTURE;
    }
    return codes.equals(List.of(FindingCode.ROWS_DIFFER)) ? Level.ROWS : Level.BYTES;
  }

  /** The gravest of the codes. */
  public String code() {
    return codes.get(0);
  }

  /** Says what was found, and what mends it. */
  public String describe() {
    return "The copy's proof was revoked at %s, and stays so until the whole table passes at the level %s. %s."
        .formatted(
            time.truncatedTo(ChronoUnit.SECONDS),
            mendedAt.name().toLowerCase(Locale.ROOT),
            message);
  }

  /** Whether the copy held other bytes or rows than its source, which disproves earlier passes. */
  boolean disprovesPasses() {
    return !Collections.disjoint(codes, OTHER_CONTENT);
  }

  /** Whether a check has found something, as opposed to the proof being lost. */
  public boolean wasFound() {
    return !codes.equals(List.of(PROOF_LOST));
  }

  /**
   * Whether it may have left the versions of unnamed files as they were, so that no version proves
   * anything.
   */
  boolean disprovesFiles() {
    return !allNamed && (disprovesPasses() || !Collections.disjoint(codes, UNREADABLE_CONTENT));
  }

  /** Whether it may come from a position delete that has decayed under its version. */
  boolean disprovesDeletes() {
    return !ABSENT_CONTENT.containsAll(codes);
  }

  /**
   * Whether it is all about the content of single files, so that their checksums can disprove it.
   */
  boolean isOfFileContents() {
    return mendedAt == Level.BYTES
        && codes.stream()
            .allMatch(
                code ->
                    OTHER_CONTENT.contains(code)
                        || UNREADABLE_CONTENT.contains(code)
                        || ABSENT_CONTENT.contains(code));
  }

  /** This damage, found while an earlier one was still not mended. */
  Damage after(Damage earlier) {
    return new Damage(
            time,
            Stream.concat(codes.stream(), earlier.codes.stream()).distinct().toList(),
            message,
            mendedAt.includes(earlier.mendedAt) ? mendedAt : earlier.mendedAt,
            List.of(),
            false)
        .naming(
            Stream.concat(files.stream(), earlier.files.stream()).toList(),
            !disprovesFiles() && !earlier.disprovesFiles());
  }

  JsonObject toJson() {
    return new JsonObject()
        .put("time", time.toString())
        .put("findings", codes)
        .put("message", message)
        .put("files", files)
        .put("all_named", allNamed)
        .put("mended_at", mendedAt.name().toLowerCase(Locale.ROOT));
  }

  static Damage fromJson(JsonObject json) {
    if (json.texts("findings").isEmpty()) {
      throw new IllegalArgumentException("The damage has no findings");
    }
    return new Damage(
        Instant.parse(json.text("time")),
        json.texts("findings"),
        json.text("message"),
        Level.valueOf(json.text("mended_at").toUpperCase(Locale.ROOT)),
        json.texts("files"),
        json.flag("all_named"));
  }
}
