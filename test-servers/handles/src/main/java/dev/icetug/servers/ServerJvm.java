package dev.icetug.servers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** A running server module, and the addresses that its {@link ServerMain} answered with. */
record ServerJvm(ServerProcess process, Map<String, String> answer) {
  private static final String ROOT_PROPERTY = "icetug.servers";

  static ServerJvm start(
      String module, String mainClass, Path workFolder, Map<String, String> options)
      throws IOException {
    Path folder = workFolder.toAbsolutePath();
    Path temp = Files.createDirectories(folder.resolve("tmp"));
    Path answer = folder.resolve(ServerMain.ANSWER_FILE);
    Files.deleteIfExists(answer);
    PropertiesFile.write(folder.resolve(ServerMain.OPTIONS_FILE), options);

    String javaHome = System.getProperty("java.home");
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(javaHome, "bin", "java").toString(),
            "-Xmx2g",
            // These servers live for minutes and share a few cores with the tests.
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-Djava.net.preferIPv4Stack=true",
            "-Djava.io.tmpdir=" + temp,
            "-Dtest.build.data=" + folder.resolve("data"),
            "-Dlog4j.configuration=dev/icetug/servers/log4j.properties",
            mainClass);
    command
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(HADOOP|HIVE|OZONE|YARN)_.*|KRB5.*"));
    command.environment().put("CLASSPATH", classpathOf(module));
    // YARN starts its containers with this.
    command.environment().put("JAVA_HOME", javaHome);
    ServerProcess process =
        ServerProcess.start(module, folder, command, () -> Files.exists(answer));
    return new ServerJvm(process, PropertiesFile.read(answer));
  }

  String get(String key) {
    return Objects.requireNonNull(answer.get(key), () -> "The server's answer lacks " + key);
  }

  private static String classpathOf(String module) throws IOException {
    String root = System.getProperty(ROOT_PROPERTY);
    if (root == null) {
      throw new IllegalStateException(
          "Set the system property " + ROOT_PROPERTY + " to the test-servers folder");
    }
    Path build =
        Path.of(root, module, System.getProperty("build.folder", "target")).toAbsolutePath();
    Path libraries = build.resolve("classpath.txt");
    if (!Files.exists(libraries)) {
      throw new IllegalStateException(
          libraries + " is missing. Run: mvn -f test-servers/pom.xml compile");
    }
    return build.resolve("classes") + File.pathSeparator + Files.readString(libraries).strip();
  }
}
