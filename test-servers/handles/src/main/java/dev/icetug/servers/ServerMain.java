package dev.icetug.servers;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;

/** The child's side of {@link ServerJvm}. The two exchange files in the child's working folder. */
public final class ServerMain {
  static final String OPTIONS_FILE = "options.properties";
  static final String ANSWER_FILE = "answer.properties";

  /** Starts a server, and returns what its handle needs to know once it is ready. */
  @FunctionalInterface
  public interface Starter {
    Map<String, String> start(Path folder, Map<String, String> options) throws Exception;
  }

  private ServerMain() {}

  /** Serves until the parent closes this process's standard input, or dies. */
  public static void serve(Starter starter) {
    new Thread(ServerMain::haltWithParent, "parent-watch").start();
    Path folder = Path.of("").toAbsolutePath();
    try {
      Map<String, String> options = PropertiesFile.read(folder.resolve(OPTIONS_FILE));
      PropertiesFile.write(folder.resolve(ANSWER_FILE), starter.start(folder, options));
    } catch (Throwable e) {
      // A failed start leaves threads that would keep the JVM alive.
      e.printStackTrace();
      halt(1);
    }
  }

  private static void haltWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
      halt(0);
    } catch (IOException e) {
      halt(1);
    }
  }

  private static void halt(int status) {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(status);
  }
}
