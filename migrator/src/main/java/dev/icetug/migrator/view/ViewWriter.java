package dev.icetug.migrator.view;

import dev.icetug.core.io.Attribute;
import dev.icetug.core.io.FileAttributes;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.Attributes;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.ViewFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Writes the copy of a view's metadata file, with the attributes that were asked for. */
record ViewWriter(StoragePair sides, Set<Attribute> preserved) {
  /** It fails if the file exists. */
  void write(ViewFile source, ViewFile copy, PrefixMap map) {
    if (preserved.isEmpty()) {
      sides.target().write(copy.file(), copy.bytes(), WriteMode.CREATE);
      return;
    }
    Attributes.requireKept(sides, source.location(), copy.location());
    List<Mapping> folders = new ArrayList<>(map.foldersAbove(source.file(), copy.file()));
    folders.sort(Comparator.comparing(folder -> folder.to().length()));
    folders.forEach(this::createIfAbsent);
    FileAttributes attributes =
        new Attributes(sides.source()).read(source.file(), preserved).orElse(FileAttributes.NONE);
    try (PendingFile out =
        new Attributes(sides.target()).create(copy.file(), WriteMode.CREATE, attributes)) {
      out.write(copy.bytes());
      out.commit();
    } catch (IOException e) {
      throw sides.target().failure("write", copy.file(), e);
    }
  }

  private void createIfAbsent(Mapping folder) {
    Optional<FileAttributes> attributes =
        new Attributes(sides.source()).read(folder.from(), preserved);
    if (attributes.isPresent() && sides.target().stat(folder.to()).isEmpty()) {
      Attributes target = new Attributes(sides.target());
      target.createFolder(folder.to(), attributes.get());
      target.set(folder.to(), attributes.get().openToOwner());
    }
  }
}
