package dev.icetug.core.io;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** The owners, modes and the like of a store that has them. */
public interface AttributeStore {
  /** Nothing for a file or folder that does not exist. */
  Optional<FileAttributes> read(String address, Set<Attribute> wanted) throws IOException;

  /** Sets these and leaves the others. Only a folder's erasure coding can be set. */
  void set(String address, FileAttributes attributes) throws IOException;

  /** Makes a folder, and any above it, unless it is there. */
  void createFolder(String address) throws IOException;

  /** Like {@link #createFolder}, for one that only its maker can enter. */
  void createPrivateFolder(String address) throws IOException;

  /** Like {@link Store#create}. Nobody else can read the file before it has these attributes. */
  PendingFile create(String address, WriteMode mode, FileAttributes attributes) throws IOException;
}
