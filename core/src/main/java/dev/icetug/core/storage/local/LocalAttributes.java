package dev.icetug.core.storage.local;

import dev.icetug.core.io.Attribute;
import dev.icetug.core.io.AttributeStore;
import dev.icetug.core.io.FileAttributes;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Owners, groups and modes on a Unix disk. Java cannot reach its ACLs, so a file counts as having
 * none of the rest.
 */
record LocalAttributes(LocalStore store) implements AttributeStore {
  private static final Set<Attribute> KEPT =
      Set.of(Attribute.OWNER, Attribute.GROUP, Attribute.MODE);

  @Override
  public Optional<FileAttributes> read(String address, Set<Attribute> wanted) throws IOException {
    if (store.stat(address).isEmpty()) {
      return Optional.empty();
    }
    Path path = LocalStore.path(address);
    PosixFileAttributes found = Files.readAttributes(path, PosixFileAttributes.class);
    Map<Attribute, String> values = new HashMap<>();
    for (Attribute attribute : wanted) {
      values.put(
          attribute,
          switch (attribute) {
            case OWNER -> found.owner().getName();
            case GROUP -> found.group().getName();
            case MODE ->
                FileAttributes.octal((Integer) Files.getAttribute(path, "unix:mode") & 01777);
            case ACL, XATTRS, ERASURE_CODING -> "";
          });
    }
    return Optional.of(new FileAttributes(values));
  }

  @Override
  public void set(String address, FileAttributes attributes) throws IOException {
    set(LocalStore.path(address), attributes);
  }

  static void set(Path path, FileAttributes attributes) throws IOException {
    for (Attribute attribute : Attribute.values()) {
      if (!KEPT.contains(attribute) && !attributes.get(attribute).orElse("").isEmpty()) {
        throw new IOException(
            "its source has the attribute %s, which icetug cannot set on a local disk"
                .formatted(attribute.label()));
      }
    }
    if (attributes.mode().isPresent()) {
      Files.setAttribute(path, "unix:mode", attributes.mode().get());
    }
    UserPrincipalLookupService names = path.getFileSystem().getUserPrincipalLookupService();
    if (attributes.get(Attribute.GROUP).isPresent()) {
      Files.setAttribute(
          path,
          "posix:group",
          names.lookupPrincipalByGroupName(attributes.get(Attribute.GROUP).get()));
    }
    if (attributes.get(Attribute.OWNER).isPresent()) {
      Files.setOwner(path, names.lookupPrincipalByName(attributes.get(Attribute.OWNER).get()));
    }
  }

  @Override
  public void createFolder(String address) throws IOException {
    if (store.stat(address).isEmpty()) {
      Files.createDirectories(LocalStore.path(address));
    }
  }

  @Override
  public void createPrivateFolder(String address) throws IOException {
    Files.createDirectories(
        LocalStore.path(address),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  @Override
  public PendingFile create(String address, WriteMode mode, FileAttributes attributes)
      throws IOException {
    return store.create(address, mode, attributes);
  }
}
