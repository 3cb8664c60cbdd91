package dev.icetug.migrator.state;

import dev.icetug.core.Login;
import java.lang.management.ManagementFactory;

/** Who runs this process. */
final class Actor {
  /** The runtime's name is the process id and the host. */
  private static final String HOST =
      ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");

  private Actor() {}

  /** The account, the machine, and any Kerberos principal that the process has logged in as. */
  static String describe() {
    String account = System.getProperty("user.name") + "@" + HOST;
    return Login.principal().map(principal -> account + " as " + principal).orElse(account);
  }
}
