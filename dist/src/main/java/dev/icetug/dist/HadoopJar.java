package dev.icetug.dist;

/** The main class under {@code hadoop jar}, whose Java may be too old to load any other. */
public final class HadoopJar {
  private static final int OLDEST_JAVA = 17;
  private static final int FAILED = 4;

  private HadoopJar() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    String version = System.getProperty("java.specification.version").replaceFirst("^1\\.", "");
    if (Integer.parseInt(version) < OLDEST_JAVA) {
      System.err.printf(
          "Error: icetug needs Java %d or later, and hadoop jar runs Java %s. Use hadoop iceberg"
              + " from the tarball, with ICETUG_JAVA_HOME.%n",
          OLDEST_JAVA, version);
      System.exit(FAILED);
    }
    System.getProperties().putIfAbsent("icetug.command", "hadoop jar icetug.jar");

    System.setProperty("icetug.host", "hadoop");
    Class.forName("dev.icetug.cli.Icetug")
        .getMethod("main", String[].class)
        .invoke(null, (Object) args);
  }
}
