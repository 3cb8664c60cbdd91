package dev.icetug.migrator;

import java.util.Optional;

/** One table of a selection: its name, and how to learn its current metadata file. */
public sealed interface SourceTable {
  /** As it appears in output. */
  String name();

  /** Its name in a catalog, if it has one or its place implies one. */
  Optional<String> identifier();

  /** A metadata file, which pins a version, or a folder, whose newest file is current. */
  record AtLocation(String name, Optional<String> identifier) implements SourceTable {}

  /** An entry of the source catalog. */
  record InCatalog(String name) implements SourceTable {
    @Override
    public Optional<String> identifier() {
      return Optional.of(name);
    }
  }

  /** Something that was found, and is not to be moved. */
  record Skipped(String name, String reason) implements SourceTable {
    @Override
    public Optional<String> identifier() {
      return Optional.empty();
    }
  }
}
