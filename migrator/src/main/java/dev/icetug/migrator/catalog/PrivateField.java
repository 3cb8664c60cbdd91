package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import java.lang.reflect.Field;

/** A field of one of Iceberg's catalog clients, for what the client has no method or setting. */
record PrivateField(Class<?> owner, String name) {
  Object read(Object client) {
    try {
      return field().get(client);
    } catch (ReflectiveOperationException e) {
      throw otherRelease(e);
    }
  }

  void write(Object client, Object value) {
    try {
      field().set(client, value);
    } catch (ReflectiveOperationException e) {
      throw otherRelease(e);
    }
  }

  private Field field() throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private IcetugException otherRelease(ReflectiveOperationException cause) {
    return new IcetugException(
            ErrorCode.CATALOG_REFUSES,
            "",
            "In this release of Iceberg, %s lacks the field %s, which icetug needs."
                .formatted(owner.getSimpleName(), name),
            "Use the release of Iceberg that icetug depends on.")
        .causedBy(cause);
  }
}
