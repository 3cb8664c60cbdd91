package dev.icetug.cli.output;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.migrator.fleet.FleetCheck;
import dev.icetug.migrator.fleet.FleetReport;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The check of one table by itself, as text, as JSON and as part of a page. */
public record CheckText(Checked check) {
  public List<String> lines() {
    List<String> lines =
        new ArrayList<>(
            List.of((check.view() ? "View: " : "Table: ") + check.totals().metadataFile(), ""));
    lines.addAll(methods());
    lines.add("");
    lines.addAll(findings());
    lines.add(verdict());
    return lines;
  }

  public List<String> findings() {
    return VerificationText.findings(check.findings(), Wording.OF_ONE_TABLE);
  }

  private List<String> methods() {
    Verification.Totals totals = check.totals();
    List<String> lines = new ArrayList<>();
    lines.add(
        "Structure: checked %s and %s (%s)."
            .formatted(
                Quantities.count(totals.snapshots(), "snapshot"),
                Quantities.count(totals.files(), "file"),
                Quantities.bytes(totals.bytes())));
    if (check.level().includes(VerifyOptions.Level.BYTES) && !check.view()) {
      lines.add(
          "Bytes: read %s, of which %s carry checksums throughout."
              .formatted(
                  Quantities.count(check.filesRead(), "file"),
                  Quantities.number(check.filesWithChecksums())));
    }
    totals
        .rows()
        .ifPresent(
            rows ->
                lines.add(
                    "Rows: read %s in the current snapshot, with its deletes applied."
                        .formatted(Quantities.number(rows))));
    lines.addAll(VerificationText.slowReads(Stream.of(check.decoded())));
    return lines;
  }

  private String verdict() {
    String what = check.view() ? "view" : "table";
    return switch (check.outcome()) {
      case PASS ->
          "PASS: the %s is whole, checked at level %s."
              .formatted(what, Documents.label(check.level()));
      case FAIL -> "FAIL: the %s is not whole.".formatted(what);
      case NOT_VERIFIED -> "NOT VERIFIED: no fault was found, but not everything could be checked.";
    };
  }

  public JsonObject json() {
    JsonObject counts = new JsonObject();
    check.findings().forEach(group -> counts.put(group.key().name(), group.count()));
    JsonObject json =
        new JsonObject()
            .put("outcome", check.outcome().label())
            .put("kind", check.view() ? "view" : "table")
            .put("level", Documents.label(check.level()))
            .put("table_uuid", check.uuid());
    json.values().putAll(Documents.totals(check.totals()).values());
    return json.put("files_read", check.filesRead())
        .put("files_with_checksums", check.filesWithChecksums())
        .put("rows_decoded", check.decoded().toJson())
        .put("finding_counts", counts)
        .put("findings", Documents.findings(check.findings(), Wording.OF_ONE_TABLE));
  }

  public static Page page(FleetReport<FleetCheck.Result> report) {
    return FleetPage.of(
        report,
        Map.of(),
        (page, table) -> table.check().ifPresent(found -> new CheckText(found).write(page)));
  }

  private void write(HtmlPage page) {
    page.notice(Tone.of(check.outcome()), verdict());
    page.table(
        "facts",
        List.of(),
        List.of(List.of("Metadata", check.totals().metadataFile()), List.of("UUID", check.uuid())));
    methods().forEach(line -> page.element("p", "method", line));
    page.element("h2", "", check.findings().isEmpty() ? "No findings" : "Findings");
    check.findings().forEach(group -> VerificationHtml.findings(page, group, Wording.OF_ONE_TABLE));
  }
}
