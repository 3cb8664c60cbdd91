package dev.icetug.servers;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An HTTP server that is not a JVM, installed where an environment variable says. */
record ServerBinary(String name, String variable) {
  // These programs ignore their input, so a subshell waits for its end and then kills them. It
  // reads a copy of the descriptor, because the shell gives a background job an empty input.
  private static final String DIE_WITH_PARENT =
      "exec 3<&0; (read -r line <&3; kill -9 $$ 2>&-) & exec \"$@\"";

  boolean available() {
    String path = System.getenv(variable);
    return path != null && !path.isBlank();
  }

  ServerProcess start(
      Path folder, List<String> arguments, Map<String, String> environment, URI healthCheck)
      throws IOException {
    if (!available()) {
      throw new IllegalStateException("Set " + variable + " to the path of " + name);
    }
    String binary = Path.of(System.getenv(variable)).toAbsolutePath().toString();
    ProcessBuilder command = new ProcessBuilder("sh", "-c", DIE_WITH_PARENT, name, binary);
    command.command().addAll(arguments);
    command.environment().putAll(environment);
    return ServerProcess.start(name, folder, command, () -> answers(healthCheck));
  }

  private static boolean answers(URI uri) {
    try {
      HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
      connection.setConnectTimeout(1_000);
      connection.setReadTimeout(10_000);
      try {
        return connection.getResponseCode() == HttpURLConnection.HTTP_OK;
      } finally {
        connection.disconnect();
      }
    } catch (IOException notListeningYet) {
      return false;
    }
  }
}
