package dev.icetug.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A loopback port that accepts connections, sends the same few bytes on each, and says no more. */
public final class SilentServer implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final List<Socket> clients = new CopyOnWriteArrayList<>();

  public SilentServer(String lastWords) throws IOException {
    Thread thread = new Thread(() -> accept(lastWords), "silent-server");
    thread.setDaemon(true);
    thread.start();
  }

  private void accept(String lastWords) {
    try {
      while (true) {
        Socket client = listener.accept();
        clients.add(client);
        client.getOutputStream().write(lastWords.getBytes(UTF_8));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  /** The host and the port. */
  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  public int connections() {
    return clients.size();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket client : clients) {
      client.close();
    }
  }
}
