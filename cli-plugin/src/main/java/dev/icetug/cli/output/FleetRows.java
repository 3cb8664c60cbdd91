package dev.icetug.cli.output;

import dev.icetug.cli.output.FleetOverview.Figures;
import dev.icetug.cli.output.FleetOverview.Problem;
import dev.icetug.cli.output.FleetOverview.Row;
import dev.icetug.core.BoundedGroups;
import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Turns the results of commands into the rows of a {@link FleetOverview}. */
public final class FleetRows {
  private FleetRows() {}

  /** Its size is that of its current snapshot. */
  public static Row of(TableOutcome table) {
    Figures figures =
        new Figures(
            table.table().namespace(),
            table.size().bytes(),
            table.size().rows(),
            table.verification().map(check -> Documents.label(check.options().level())).orElse(""));
    return new Row(
        table.name(),
        table.outcome().label(),
        figures,
        problem(table.name(), table.error(), table.verification()));
  }

  /** Its size is that of all the files that were verified. */
  public static Row of(
      String name,
      String outcome,
      Optional<Verification> verification,
      Optional<IcetugException> error) {
    Figures figures =
        verification
            .map(check -> figures(name, check.target(), check.options().level()))
            .orElse(noFigures(name));
    return new Row(name, outcome, figures, problem(name, error, verification));
  }

  static Figures figures(String name, Verification.Totals totals, VerifyOptions.Level level) {
    return new Figures(
        namespaceOf(name),
        Optional.of(totals.bytes()),
        Optional.ofNullable(Documents.orNull(totals.rows())),
        Documents.label(level));
  }

  static Figures noFigures(String name) {
    return new Figures(namespaceOf(name), Optional.empty(), Optional.empty(), "");
  }

  /** A table that is known by its location is counted under the folder that holds it. */
  static String namespaceOf(String name) {
    return name.contains("/")
        ? Locations.parent(Locations.trim(name))
        : name.replaceFirst("\\.[^.]*$", "");
  }

  private static Optional<Problem> problem(
      String name, Optional<IcetugException> error, Optional<Verification> verification) {
    if (error.isPresent()) {
      return Optional.of(problem(name, error.get()));
    }
    return verification.flatMap(
        check ->
            problem(name, check.findings(), Wording.OF_A_COPY)
                .or(
                    () ->
                        sharedStorage(check)
                            .map(
                                text ->
                                    new Problem(name, "The target does not stand alone", text))));
  }

  static Problem problem(String name, IcetugException error) {
    return new Problem(name, inWords(error.code().name()), String.valueOf(error.getMessage()));
  }

  static Optional<Problem> problem(
      String name, List<BoundedGroups.Group<FindingCode, Finding>> findings, Wording wording) {
    return findings.stream()
        .filter(group -> group.key().severity() != Finding.Severity.WARNING)
        .findFirst()
        .map(
            group ->
                new Problem(
                    name,
                    "%s (%s)".formatted(wording.meaning(group.key()), group.key()),
                    group.samples().get(0).describe()));
  }

  /** {@code MISSING_FILE} becomes "Missing file (MISSING_FILE)". */
  static String inWords(String code) {
    return "%s%s (%s)"
        .formatted(
            code.charAt(0), code.substring(1).toLowerCase(Locale.ROOT).replace('_', ' '), code);
  }

  /** The warning for a copy that passed, and would be destroyed with its source. */
  public static Optional<String> sharedStorage(Verification check) {
    return check.sharing() == Verification.Sharing.YES
        ? VerificationText.sharing(check)
        : Optional.empty();
  }
}
