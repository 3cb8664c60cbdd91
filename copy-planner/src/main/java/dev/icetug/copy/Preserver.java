package dev.icetug.copy;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.PlanHeader;
import dev.icetug.core.storage.Attributes;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.Original;
import dev.icetug.core.storage.access.Permissions;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the original of each file of a list, and has its attributes carried. A folder gets its own
 * before any file is written in it, so that a private table is never open, and so that new files
 * take their folder's erasure coding.
 */
final class Preserver {
  private final StoragePair sides;
  private final Set<Attribute> required;
  private final Permissions permissions;
  private final Optional<Originals> originals;

  /** In a bare file list, the data file that stands for the originals of the rewritten files. */
  private final Optional<Transfer> dataFile;

  Preserver(CopyList list, Set<Attribute> required, Warnings warnings) {
    this.sides = list.sides();
    this.required = required;
    this.permissions = new Permissions(sides, required, warnings);
    this.originals = list.header().map(plan -> Originals.of(sides, plan));
    this.dataFile = originals.isPresent() ? Optional.empty() : firstDataFile(list);
    if (!required.isEmpty()) {
      PlanHeader plan =
          list.header()
              .orElseThrow(
                  () ->
                      IcetugException.usage(
                          "--preserve needs icetug's own plan, since a file list does not say what"
                              + " a rewritten file was made from.",
                          "Give the staging folder that rewrite-path wrote."));
      Attributes.requireKept(sides, plan.sourceLocation(), plan.targetLocation());
    }
  }

  private static Optional<Transfer> firstDataFile(CopyList list) {
    for (Transfer file : list.transfers()) {
      if (!file.kind().isRewritten()) {
        return Optional.of(file);
      }
    }
    return Optional.empty();
  }

  String originalOf(Transfer file) {
    if (originals.isPresent()) {
      return originals.get().of(file);
    }
    return (file.kind().isRewritten() ? dataFile.orElse(file) : file).source();
  }

  /** Whether the file's copy gets attributes from it. */
  boolean appliesTo(Transfer file) {
    return permissions.areCarried(originalOf(file), file.target());
  }

  void prepareFolders(Transfer file) {
    if (!appliesTo(file)) {
      return;
    }
    if (originals.isEmpty()) {
      // Only a data file's folders can be paired with the source's, so they are made first.
      dataFile.ifPresent(data -> permissions.prepareFoldersAbove(data.source(), data.target()));
      permissions.prepareFoldersAbove(originalOf(file), file.target());
      return;
    }
    PlanHeader plan = originals.get().plan();
    // Side by side, the folders that are there already may be the source's under another name.
    boolean mayBeSources = plan.sideBySide() && required.isEmpty();
    permissions.prepareFolders(
        originals.get().map(),
        originalOf(file),
        file.target(),
        folder -> !mayBeSources && Locations.covers(Locations.trim(plan.targetLocation()), folder));
  }

  void finishFolders(RunContext context) {
    permissions.finishFolders(context.parallel());
  }

  /** A view of the target that writes this file's copy with its attributes. */
  Storage targetFor(Transfer file) {
    if (!appliesTo(file)) {
      return sides.target().withDefaultModes();
    }
    prepareFolders(file);
    return permissions.targetLike(read(file).orElseThrow(() -> TargetFileClassifier.missing(file)));
  }

  /**
   * A rewritten file whose original maintenance has removed since is treated like the table's
   * metadata file, and failing that like its staged form, which is private.
   */
  private Optional<Original> read(Transfer file) {
    Optional<Original> original = permissions.original(originalOf(file));
    if (original.isPresent() || !file.kind().isRewritten()) {
      return original;
    }
    return originals
        .flatMap(known -> permissions.original(known.plan().sourceMetadata()))
        .or(() -> permissions.original(file.source()));
  }

  /** For a copy that was there already, or that DistCp made. */
  void applyTo(Transfer file) {
    if (appliesTo(file)) {
      prepareFolders(file);
      permissions
          .original(originalOf(file))
          .ifPresent(original -> permissions.applyTo(original, file.target()));
    }
  }

  /** DistCp's copy takes the erasure coding of its folder, which must have been prepared. */
  boolean suitsDistCp(Transfer file) {
    Set<Attribute> coding = Set.of(Attribute.ERASURE_CODING);
    return !required.containsAll(coding)
        || new Attributes(sides.source())
            .read(file.source(), coding)
            .equals(new Attributes(sides.target()).read(Locations.parent(file.target()), coding));
  }
}
