package dev.icetug.rewriter;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.spill.SpillBuffer;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.rewriter.codec.CountingOutput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Writes rewritten files to staging, measures them, and remembers them for the plan. */
final class Stager {
  private static final int BUFFER = 32 << 10;

  private record Claim(String source, String sourcePlace) {}

  private final StoragePair sides;
  private final RewriteOptions options;
  private final Relocation relocation;
  private final RewriteErrors problems;
  private final StagingArea area;
  private final Map<String, Claim> claims = new ConcurrentHashMap<>();
  private final Map<Mapping, Long> roots = new ConcurrentHashMap<>();
  private final Queue<PlannedFile> staged = new ConcurrentLinkedQueue<>();

  Stager(
      StoragePair sides,
      RewriteOptions options,
      Relocation relocation,
      RewriteErrors problems,
      StagingArea area) {
    this.sides = sides;
    this.options = options;
    this.relocation = relocation;
    this.problems = problems;
    this.area = area;
  }

  /**
   * Stages one file and returns its exact length. The content is produced even when nothing is to
   * be written, since that is how a dry run measures and a failing run finds its other problems.
   */
  long stage(FileKind kind, String source, SpillBuffer.Content content) {
    try {
      Optional<PrefixMap.Match> match = problems.matchFile(source);
      if (match.isEmpty() || !claim(source, match.get())) {
        return measure(content, OutputStream.nullOutputStream());
      }
      String path = relocation.stagedPath(match.get());
      String target = relocation.target(match.get(), true);
      long length =
          options.dryRun() || !problems.isEmpty()
              ? measure(content, OutputStream.nullOutputStream())
              : write(kind, path, target, content);
      staged.add(new PlannedFile(kind, path, target, length));
      roots.merge(match.get().mapping(), 1L, Long::sum);
      return length;
    } catch (IOException | RuntimeException e) {
      throw IcetugException.whileParsing(source, e);
    }
  }

  /**
   * Reserves the target path. False if it is already reserved; a different source file is reported
   * as a collision.
   */
  private boolean claim(String source, PrefixMap.Match match) {
    String target = relocation.target(match, true);
    String stagedPlace = area.storage().canonical(area.locationOf(relocation.stagedPath(match)));
    Claim claim = new Claim(source, sides.source().canonical(source));
    if (stagedPlace.equals(claim.sourcePlace())
        || stagedPlace.equals(sides.target().canonical(target))) {
      problems
          .refusals()
          .add(
              new IcetugException(
                  ErrorCode.BAD_STAGING,
                  area.folder(),
                  "The staging folder %s is the source or the target itself."
                      .formatted(area.folder()),
                  "Give --staging a new or empty folder."));
    }
    Claim earlier = claims.putIfAbsent(sides.target().canonical(target), claim);
    if (earlier != null && !earlier.sourcePlace().equals(claim.sourcePlace())) {
      problems.refusals().add(CopySet.collision(earlier.source(), source, target));
    }
    return earlier == null;
  }

  private long write(FileKind kind, String path, String target, SpillBuffer.Content content)
      throws IOException {
    try (PendingFile file = area.create(path)) {
      boolean leftover =
          options.adoptLeftovers()
              && !options.damaged().contains(target)
              && (kind != FileKind.METADATA || options.adoptNewest())
              && sides.target().file(target).isPresent();
      long length = measure(leftover ? out -> adopt(kind, target, content, out) : content, file);
      file.commit();
      return length;
    }
  }

  /**
   * An interrupted run may have left this file at the target. If it means the same, its bytes are
   * staged, so that parents record its length and the copy skips it.
   */
  private void adopt(FileKind kind, String target, SpillBuffer.Content content, OutputStream out)
      throws IOException {
    try (SeekableInput fresh = SpillBuffer.buffer(buffer -> measure(content, buffer));
        SeekableInput found = sides.target().open(target)) {
      SeekableInput chosen = Leftovers.meansTheSame(kind, target, fresh, found) ? found : fresh;
      chosen.copyRange(0, chosen.length(), out);
    }
  }

  private static long measure(SpillBuffer.Content content, OutputStream file) throws IOException {
    BufferedOutputStream buffered = new BufferedOutputStream(file, BUFFER);
    CountingOutput out = new CountingOutput(buffered);
    content.writeTo(out);
    buffered.flush();
    return out.count();
  }

  /** The source of the rewritten file that goes to a place, if one does. */
  Optional<String> claimant(String targetPlace) {
    return Optional.ofNullable(claims.get(targetPlace)).map(Claim::source);
  }

  /** Children before parents, and older metadata files in the order of their versions. */
  List<PlannedFile> files() {
    return staged.stream()
        .sorted(
            Comparator.comparing(PlannedFile::kind)
                .thenComparingLong(
                    file ->
                        file.kind().publishes()
                            ? MetadataFiles.version(Locations.name(file.target()))
                            : 0)
                .thenComparing(PlannedFile::target))
        .toList();
  }

  /** The number of staged files under each mapping. */
  Map<Mapping, Long> roots() {
    return roots;
  }
}
