package dev.icetug.core.storage;

import dev.icetug.core.location.Locations;

/** The two ends of a move, each with its own settings and credentials. */
public record Sides(Storage source, Storage target) implements AutoCloseable {
  public static Sides local() {
    return new Sides(Storage.local(), Storage.local());
  }

  /**
   * The side whose settings reach a staging or state folder: the target's if it is in its store.
   */
  public Storage reaching(String folder, String targetLocation) {
    return root(target.place(folder)).equals(root(target.place(targetLocation))) ? target : source;
  }

  /** Whether an address is sure to be the same file for both sides. */
  public boolean haveSameView(String location) {
    return target.isLocal(location) || source.settings().equals(target.settings());
  }

  private static String root(String place) {
    return place.substring(0, Locations.pathStart(place));
  }

  @Override
  public void close() {
    source.close();
    target.close();
  }
}
