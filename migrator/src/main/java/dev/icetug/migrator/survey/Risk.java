package dev.icetug.migrator.survey;

/** Something about one table to settle before the move. */
public record Risk(Kind kind, String table, String message) {
  /** The gravest first. The names appear in JSON output. */
  public enum Kind {
    UNMAPPED("Files lie outside the mappings"),
    REFUSED("The move would be refused"),
    CONFLICT("Other files are in the way at the target"),
    SHARED_FILES("Files are shared between tables"),
    VIEW_SQL("A view names a place that its tables leave"),
    BUSY("Writers are active"),
    SKIPPED("It would be left behind");

    private final String meaning;

    Kind(String meaning) {
      this.meaning = meaning;
    }

    public String meaning() {
      return meaning;
    }
  }
}
