package dev.icetug.core.location;

/** One rule of a {@link PrefixMap}. Neither side keeps a trailing slash. */
public record Mapping(String from, String to) {
  public Mapping {
    from = Locations.trim(from);
    to = Locations.trim(to);
  }

  @Override
  public String toString() {
    return from + "=" + to;
  }
}
