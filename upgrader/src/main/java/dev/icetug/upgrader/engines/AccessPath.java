package dev.icetug.upgrader.engines;

/**
 * One way in which a table is used: a row of the inventory.
 *
 * @param engine in lower case, without its vendor's name
 * @param version as it was typed, and possibly empty
 * @param waived whether the user accepts that it may not work
 */
public record AccessPath(
    String name, String engine, String version, boolean writes, boolean waived, Jdbc jdbc) {
  /**
   * How to reach it. Either part may be empty.
   *
   * @param url as it was typed, with its variables
   * @param catalog the engine's own name for the catalog
   */
  public record Jdbc(String url, String catalog) {
    static final Jdbc NONE = new Jdbc("", "");
  }

  AccessPath(String name, String engine, String version, boolean writes) {
    this(name, engine, version, writes, /* waived= */ false, Jdbc.NONE);
  }

  AccessPath waive() {
    return new AccessPath(name, engine, version, writes, /* waived= */ true, jdbc);
  }

  AccessPath asReader() {
    return new AccessPath(name, engine, version, /* writes= */ false, waived, jdbc);
  }

  public boolean hasJdbc() {
    return !jdbc.url().isEmpty();
  }

  /** Such as {@code trino 483}. */
  public String release() {
    return (engine + " " + version).strip();
  }

  public String access() {
    return writes ? "write" : "read";
  }
}
