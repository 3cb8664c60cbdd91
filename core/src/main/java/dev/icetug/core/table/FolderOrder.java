package dev.icetug.core.table;

import com.fasterxml.jackson.core.JsonParser;
import dev.icetug.core.Json;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds a table's newest metadata file in a folder that has a {@link ServedMark}. The highest
 * number need not be the newest there, since icetug's files have the source's numbers and the
 * others have the catalog's.
 */
public final class FolderOrder {
  private final Storage storage;
  private final String folder;
  private final String uuid;
  private final ServedMark mark;
  private final ServedMark.Served served;
  private final List<String> names;

  private FolderOrder(
      Storage storage, String folder, String uuid, ServedMark mark, List<String> names) {
    this.storage = storage;
    this.folder = folder;
    this.uuid = uuid;
    this.mark = mark;
    this.served = mark.served().orElseThrow();
    this.names = names;
  }

  /** Nothing for a folder in which the numbers alone decide. */
  public static Optional<FolderOrder> of(Storage storage, String folder, String tableUuid) {
    return ServedMark.read(storage, folder, tableUuid)
        .filter(mark -> mark.served().isPresent())
        .map(
            mark ->
                new FolderOrder(
                    storage, folder, tableUuid, mark, TableLocator.metadataNames(storage, folder)));
  }

  /**
   * The files that could each be the newest. If nothing was written since the mark, that is the
   * published file which the entry stands for.
   */
  public List<String> newest() {
    List<String> newest = new ArrayList<>(highestSinceMark());
    String servedName = Locations.name(served.file());
    if (names.contains(servedName)) {
      lastCommitBeneathHighest(servedName).ifPresent(newest::add);
    } else if (newest.isEmpty()) {
      // A later commit has deleted the served file, so nothing shows which of these came from it.
      names.stream()
          .filter(name -> MetadataFiles.version(name) > MetadataFiles.version(servedName))
          .filter(name -> MetadataFiles.numbering(name) == MetadataFiles.numbering(servedName))
          .sorted(Comparator.comparingLong(MetadataFiles::version).reversed())
          .filter(this::isLaterThanRegistered)
          .findFirst()
          .ifPresent(newest::add);
    }
    String published = Locations.name(served.registered());
    if (!published.equals(servedName)) {
      lastCommitBeneathHighest(published).ifPresent(newest::add);
    }
    if (newest.isEmpty()) {
      newest.add(served.whole() && names.contains(published) ? published : servedName);
      newest.retainAll(names);
    }
    return newest.stream().map(name -> Locations.join(folder, name)).toList();
  }

  /**
   * Like {@link #newest}, and also finds the commits of a server that gives every file the same
   * number. That takes a read of each such file.
   */
  public List<String> newestOfAll() {
    String servedName = Locations.name(served.file());
    List<String> later = new ArrayList<>();
    for (String name : names) {
      if (!mark.withHistory()
          && MetadataFiles.version(name) == 0
          && !name.equals(servedName)
          && !name.equals(Locations.name(served.registered()))
          && isLaterThanServed(name)) {
        later.add(Locations.join(folder, name));
      }
    }
    return later.stream()
        .max(
            Comparator.comparingLong(file -> TableIdentity.read(storage, file).lastUpdatedMillis()))
        .map(List::of)
        .orElseGet(this::newest);
  }

  private List<String> highestSinceMark() {
    List<String> left = new ArrayList<>(names);
    left.removeIf(mark::hasPassed);
    while (!left.isEmpty()) {
      List<String> highest = TableLocator.newestNames(left);
      List<String> own = highest.stream().filter(this::mayBeOfTable).toList();
      if (!own.isEmpty()) {
        return own;
      }
      left.removeAll(highest);
    }
    return List.of();
  }

  /** Follows the commits on top of a file, as long as higher names from before hide them. */
  private Optional<String> lastCommitBeneathHighest(String start) {
    String last = start;
    for (Optional<String> next = successor(last); next.isPresent(); next = successor(last)) {
      last = next.get();
      if (!mark.hasPassed(last)) {
        return Optional.empty();
      }
    }
    return last.equals(start) ? Optional.empty() : Optional.of(last);
  }

  private Optional<String> successor(String earlier) {
    long number = MetadataFiles.version(earlier) + 1;
    return names.stream()
        .filter(name -> MetadataFiles.version(name) == number && logs(name, earlier))
        .findFirst();
  }

  private boolean logs(String name, String earlier) {
    String file = Locations.join(folder, name);
    if (TableIdentity.tryRead(storage, file).isEmpty()) {
      return false;
    }
    try (SeekableInput in = storage.open(file);
        JsonParser parser = MetadataFiles.parser(file, in)) {
      return Json.readObject(parser).objects("metadata-log").stream()
          .anyMatch(entry -> Locations.name(entry.text("metadata-file")).equals(earlier));
    } catch (IOException | RuntimeException e) {
      throw Json.failure(file, e);
    }
  }

  /** A damaged file may be any table's. */
  private boolean mayBeOfTable(String name) {
    return identity(name).map(table -> TableIdentity.isSameTable(table.uuid(), uuid)).orElse(true);
  }

  /** The served file is gone, and the one that it stood for has the same counters. */
  private boolean isLaterThanRegistered(String name) {
    TableVersion version = TableVersion.tryRead(storage, Locations.join(folder, name)).orElse(null);
    if (version == null || !TableIdentity.isSameTable(version.uuid(), uuid)) {
      return false;
    }
    return TableVersion.tryRead(storage, served.registered())
        .flatMap(registered -> VersionOrder.isLaterByContent(version, registered))
        .orElse(version.writtenMillis() > served.lastUpdatedMillis());
  }

  /** Goes by the times, which in such files are the server's own. */
  private boolean isLaterThanServed(String name) {
    return identity(name)
        .filter(table -> TableIdentity.isSameTable(table.uuid(), uuid))
        .filter(table -> table.lastUpdatedMillis() > served.lastUpdatedMillis())
        .isPresent();
  }

  private Optional<TableIdentity> identity(String name) {
    return TableIdentity.tryRead(storage, Locations.join(folder, name));
  }

  /** Whether a file is the newest, or is the served form of the newest. */
  public boolean isNewest(String file) {
    List<String> newest = newestOfAll().stream().map(Locations::name).toList();
    String name = Locations.name(file);
    return newest.equals(List.of(name))
        || (name.equals(Locations.name(served.file()))
            && newest.equals(List.of(Locations.name(served.registered()))));
  }
}
