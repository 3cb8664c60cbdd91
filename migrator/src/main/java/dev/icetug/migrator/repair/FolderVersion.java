package dev.icetug.migrator.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import dev.icetug.rewriter.Relocation;
import dev.icetug.verifier.table.OlderMetadata;
import dev.icetug.verifier.table.PlainCopy;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes a repaired Hadoop table open by its folder. Its readers take the highest version in the
 * metadata folder, or the one that the version hint names.
 */
record FolderVersion(Storage storage, String folder, Warnings warnings) {
  /**
   * Adds the repaired metadata as the folder's next version, and returns that file. It leaves alone
   * a table that is no Hadoop table, and a folder that already opens as a table of its own.
   */
  String publish(String repaired) {
    Optional<String> newest = newest();
    if (newest.isEmpty() || !isPlainCopyBelowAnyCutFile()) {
      return repaired;
    }
    String name = Locations.name(repaired);
    long version = MetadataFiles.version(Locations.name(newest.get())) + 1;
    String next = Locations.join(folder, "v" + version + name.substring(name.indexOf('.')));
    try (SeekableInput in = storage.openUnbuffered(repaired);
        PendingFile file =
            Permissions.writingLike(storage, newest.get(), warnings)
                .create(next, WriteMode.CREATE)) {
      in.transferTo(file);
      file.commit();
    } catch (IOException e) {
      throw storage.failure("write", next, e);
    }
    updateHint();
    return next;
  }

  /** Moves a hint off the copy's old versions. That also finishes a repair that was killed. */
  void updateHint() {
    String hint = MetadataFiles.readHint(storage, folder).orElse(null);
    String newest = newest().filter(this::opensHere).orElse(null);
    if (hint == null || newest == null) {
      return;
    }
    boolean namesSoundVersion =
        TableLocator.metadataNames(storage, folder).stream()
            .filter(name -> MetadataFiles.isNamedByHint(name, hint))
            .anyMatch(name -> opensHere(Locations.join(folder, name)));
    if (!namesSoundVersion) {
      String file = Locations.join(folder, MetadataFiles.VERSION_HINT);
      Permissions.writingLike(storage, file, warnings)
          .write(
              file,
              MetadataFiles.hintFor(Locations.name(newest), hint).getBytes(UTF_8),
              WriteMode.REPLACE);
    }
  }

  /** Refuses a folder whose version hint names a later version than any that it holds. */
  void requireHintedVersion() {
    String hint = MetadataFiles.readHint(storage, folder).orElse("");
    String hinted = Locations.name(hint);
    if (!MetadataFiles.isMetadataName(hinted)) {
      hinted = (hinted.matches("\\d+") ? "v" : "") + hinted + ".metadata.json";
    }
    long version = MetadataFiles.version(hinted);
    if (version >= 0
        && TableLocator.metadataNames(storage, folder).stream()
            .allMatch(name -> MetadataFiles.version(name) < version)) {
      String file = Locations.join(folder, hinted);
      throw new IcetugException(
          ErrorCode.MISSING_FILE,
          file,
          "%s does not exist, although the version hint names it.".formatted(file),
          "Restore that file.");
    }
  }

  /** The folder's highest version, if a repair or a commit has written it here. */
  Optional<String> ownVersion() {
    return newest().filter(this::opensHere);
  }

  /** The plain copy's versions that have a higher number than this one. */
  List<String> copiesAfter(String file) {
    return newestFirst()
        .filter(
            other ->
                MetadataFiles.version(Locations.name(other))
                    > MetadataFiles.version(Locations.name(file)))
        .filter(this::isPlainCopy)
        .toList();
  }

  /** Whether the side folders hold nothing but rewritten forms of the folder's own versions. */
  boolean sideFoldersHaveNoCommit() {
    Set<String> own = Set.copyOf(TableLocator.metadataNames(storage, folder));
    return storage.list(folder).stream()
        .filter(child -> child.folder() && Relocation.isSideFolder(child.name()))
        .allMatch(
            side ->
                own.containsAll(
                    TableLocator.metadataNames(storage, Locations.join(folder, side.name()))));
  }

  private boolean isPlainCopyBelowAnyCutFile() {
    return newestFirst()
        .filter(file -> isReadable(storage, file))
        .findFirst()
        .filter(this::isPlainCopy)
        .isPresent();
  }

  private Stream<String> newestFirst() {
    return TableLocator.metadataNames(storage, folder).stream()
        .sorted(Comparator.comparingLong(MetadataFiles::version).reversed())
        .map(name -> Locations.join(folder, name));
  }

  private boolean opensHere(String file) {
    return isReadable(storage, file) && !isPlainCopy(file);
  }

  /** Whether a metadata file is there, and whole. */
  static boolean isReadable(Storage storage, String file) {
    try {
      OlderMetadata.locations(file, storage.open(file));
      return true;
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      return false;
    }
  }

  /** The highest version, if all are named as a Hadoop table's. */
  private Optional<String> newest() {
    List<String> names = TableLocator.newestNames(TableLocator.metadataNames(storage, folder));
    if (names.size() != 1
        || MetadataFiles.numbering(names.get(0)) != MetadataFiles.Numbering.HADOOP) {
      return Optional.empty();
    }
    return Optional.of(Locations.join(folder, names.get(0)));
  }

  private boolean isPlainCopy(String file) {
    return PlainCopy.findByPlace(storage, file).isPresent();
  }
}
