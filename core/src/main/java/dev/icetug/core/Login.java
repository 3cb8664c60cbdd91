package dev.icetug.core;

import java.util.Optional;

/**
 * The Kerberos principal of this process. It is kept here so that asking for it does not load
 * Hadoop.
 */
public final class Login {
  private static volatile Optional<String> principal = Optional.empty();

  private Login() {}

  public static void note(String name) {
    principal = Optional.of(name);
  }

  /** Nothing until a store or a catalog has needed a login. */
  public static Optional<String> principal() {
    return principal;
  }
}
