package dev.icetug.migrator.select;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.source.TableRef;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The inclusions and exclusions of a query. */
final class TableFilter {
  private static final Pattern VARIABLE = Pattern.compile("\\$[{(]|^\\$\\w|\\{\\{");

  private final List<Glob> included;
  private final List<Glob> excluded;

  TableFilter(TableQuery query) {
    this(
        query.included().stream().map(Glob::new).toList(),
        query.excluded().stream().map(Glob::new).toList());
  }

  private TableFilter(List<Glob> included, List<Glob> excluded) {
    this.included = included;
    this.excluded = excluded;
  }

  /** This filter for a choice among these tables. See {@link Glob#among}. */
  TableFilter among(Collection<TableRef> tables) {
    return new TableFilter(
        included.stream().map(glob -> glob.among(tables)).toList(),
        excluded.stream().map(glob -> glob.among(tables)).toList());
  }

  boolean passes(TableRef table) {
    return (included.isEmpty() || included.stream().anyMatch(glob -> glob.matches(table)))
        && excluded.stream().noneMatch(glob -> glob.matches(table));
  }

  /** The inclusions without a wildcard that match none of the tables. Each names one table. */
  List<String> absentNames(Collection<TableRef> tables) {
    return unmatched(included, tables).stream()
        .filter(glob -> !glob.hasWildcard())
        .map(Glob::typed)
        .toList();
  }

  /**
   * Refuses an exclusion that lets a table through by a slip. Any other pattern that matches
   * nothing may be for tables that have rightly gone, and so gets only a warning.
   */
  void checkAgainst(Collection<TableRef> tables, Warnings warnings) {
    List<TableRef> passing = tables.stream().filter(this::passes).toList();
    for (Glob glob : unmatched(excluded, tables)) {
      refuseSlip(glob, passing);
      warnings.add(
          Warnings.Code.UNMATCHED_NAME,
          glob.typed(),
          "--exclude %s matches no table, so it excludes nothing. Check its spelling."
              .formatted(glob.typed()));
    }
    for (Glob glob : unmatched(included, tables)) {
      if (glob.hasWildcard()) {
        warnings.add(
            Warnings.Code.UNMATCHED_NAME,
            glob.typed(),
            "--include %s matches no table. Check its spelling.".formatted(glob.typed()));
      }
    }
  }

  private static void refuseSlip(Glob exclusion, List<TableRef> passing) {
    if (VARIABLE.matcher(exclusion.typed()).find()) {
      throw IcetugException.usage(
          "The exclusion \"%s\" holds a variable that nothing has replaced."
              .formatted(exclusion.typed()),
          "Write its value. In a job file, write a variable as ${env:NAME}.");
    }
    Optional<TableRef> meant = new NearMiss(exclusion).among(passing);
    if (meant.isPresent()) {
      throw IcetugException.usage(
          "The exclusion \"%s\" matches no table, but seems to be meant for %s."
              .formatted(exclusion.typed(), meant.get().name()),
          "Give each pattern by itself, in the letter case of the names, with * for any text, as in"
              + " 'sales.*'. Remove the exclusion if it is for a table that has gone.");
    }
  }

  private static List<Glob> unmatched(List<Glob> globs, Collection<TableRef> tables) {
    return globs.stream().filter(glob -> tables.stream().noneMatch(glob::matches)).toList();
  }
}
