package dev.icetug.migrator.state;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Storage;
import java.util.Arrays;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * A file that changes whenever a proof in its state folder is revoked. A replication watches this
 * one file between its rounds, in place of every table's proof.
 */
public record RevocationSignal(StateFolder state) {
  private static final String FORMAT = "icetug-revocation-signal";
  private static final int VERSION = 1;

  /** Without the signal a replication still finds the revocation in its next round. */
  public void raise() {
    JsonObject json = StoredFormat.header(FORMAT, VERSION).put("id", UUID.randomUUID().toString());
    try {
      state.folder().storage().write(location(), Json.bytes(json), WriteMode.REPLACE);
    } catch (IcetugException e) {
      LoggerFactory.getLogger(RevocationSignal.class).debug("Cannot signal a revocation", e);
    }
  }

  /** A value that differs after each {@link #raise}, and is 0 before the first. */
  public int read() {
    Storage storage = state.folder().storage();
    return storage.file(location()).isEmpty() ? 0 : Arrays.hashCode(storage.read(location()));
  }

  private String location() {
    return state.folder().resolve("revoked.json");
  }
}
