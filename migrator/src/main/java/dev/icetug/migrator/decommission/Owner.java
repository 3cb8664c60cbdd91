package dev.icetug.migrator.decommission;

/**
 * A table, a view or anything else that accounts for files. What it is may be known only after its
 * files are.
 */
final class Owner {
  private final int id;
  private final String name;
  private volatile Standing standing;

  /** The class of its files, and why. */
  record Standing(FileClass fileClass, String reason) {
    static final Standing MOVED = new Standing(FileClass.MOVED, "");

    static Standing unmoved(String reason) {
      return new Standing(FileClass.UNMOVED, reason);
    }

    static Standing inUse(String reason) {
      return new Standing(FileClass.IN_USE, reason);
    }
  }

  Owner(int id, String name, Standing standing) {
    this.id = id;
    this.name = name;
    this.standing = standing;
  }

  int id() {
    return id;
  }

  String name() {
    return name;
  }

  Standing standing() {
    return standing;
  }

  FileClass fileClass() {
    return standing.fileClass();
  }

  boolean isMoved() {
    return fileClass() == FileClass.MOVED;
  }

  void settle(Standing found) {
    standing = found;
  }
}
