package dev.icetug.copy;

/**
 * What a copy did, or in a dry run would do.
 *
 * @param alreadyThere files that the target held with the right content
 * @param shared files that are the source's own, and were left alone
 * @param replaced files among those copied that took the place of others
 */
public record CopyResult(long copied, long bytes, long alreadyThere, long shared, long replaced) {
  public static final CopyResult NOTHING = new CopyResult(0, 0, 0, 0, 0);

  /** The totals after a further copy, which finds the files of this one already there. */
  public CopyResult then(CopyResult next) {
    return new CopyResult(
        copied + next.copied,
        bytes + next.bytes,
        alreadyThere + Math.max(0, next.alreadyThere - copied),
        shared + next.shared,
        replaced + next.replaced);
  }
}
