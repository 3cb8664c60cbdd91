package dev.icetug.migrator.source;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.rewriter.metadata.OutlineReader;
import dev.icetug.rewriter.metadata.TableOutline;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The other metadata files beside the source's current one.
 *
 * @param files reads one of them, unless it is gone
 * @param names lists them
 * @param isReplicaSince whether icetug, and not a writer, has put a version there after a given one
 */
record SourceFolder(
    String location,
    Function<String, Optional<TableOutline>> files,
    Supplier<List<String>> names,
    Predicate<Version> isReplicaSince) {

  /** {@code published} are the versions that an earlier move put into this folder. */
  static SourceFolder of(Storage storage, Version source, Supplier<List<KnownVersion>> published) {
    String folder = Locations.parent(source.file());
    return new SourceFolder(
        folder,
        file -> read(storage, file),
        () -> TableLocator.metadataNames(storage, folder),
        copy -> {
          Optional<String> served =
              ServedMark.read(storage, folder, source.outline().uuid())
                  .flatMap(ServedMark::served)
                  .map(ServedMark.Served::file);
          return Stream.concat(served.stream(), published.get().stream().map(KnownVersion::file))
              .map(file -> MetadataFiles.version(Locations.name(file)))
              .anyMatch(number -> number > MetadataFiles.version(copy.name()));
        });
  }

  /** Nothing for a file that is gone or damaged. */
  static Optional<TableOutline> read(Storage storage, String file) {
    try {
      return Optional.of(OutlineReader.read(file, storage.open(file)));
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  Optional<TableOutline> read(String file) {
    return files.apply(file);
  }

  /** The version of that name, unless it is gone. */
  Optional<Version> named(String name) {
    String file = Locations.join(location, name);
    return read(file).map(outline -> new Version(file, outline));
  }

  /** The file that a copy was made from, unless it is gone. */
  Optional<Version> originalOf(Version copy) {
    return named(copy.name())
        .filter(original -> original.outline().isSameTableAs(copy.outline()))
        .filter(original -> original.written() == copy.written());
  }

  /** The version of the same table with the highest number between two others. */
  Optional<Version> highestBetween(Version lower, String upperName) {
    return names.get().stream()
        .filter(name -> MetadataFiles.numbering(name) == MetadataFiles.numbering(lower.name()))
        .filter(name -> MetadataFiles.version(name) > MetadataFiles.version(lower.name()))
        .filter(name -> MetadataFiles.version(name) < MetadataFiles.version(upperName))
        .max(Comparator.comparingLong(MetadataFiles::version))
        .flatMap(this::named)
        .filter(found -> found.outline().isSameTableAs(lower.outline()));
  }
}
