package dev.icetug.servers;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Relays TCP connections, and lets a test act at the moment when a client sends certain text. */
public final class InterceptingProxy implements AutoCloseable {
  /**
   * Runs while the bytes are held back. Throwing cuts the connection, so the server never sees
   * them.
   */
  public interface Interceptor {
    void before(String bytes) throws IOException;
  }

  private final URI upstream;
  private final ServerSocket listener = new ServerSocket();
  private final AtomicInteger silenced = new AtomicInteger();
  private volatile Interceptor interceptor = bytes -> {};
  private volatile Predicate<String> lastRequest = bytes -> false;

  public InterceptingProxy(URI upstream) throws IOException {
    this.upstream = upstream;
    listener.bind(Loopback.anyPort());
    inBackground(this::accept);
  }

  /** The server's URI, with this proxy's port. */
  public String uri() {
    return upstream.getScheme() + "://" + Loopback.HOST + ":" + listener.getLocalPort();
  }

  public void intercept(Interceptor next) {
    interceptor = next;
  }

  /**
   * A connection on which the client sends such bytes passes them on, and then stays open but never
   * carries anything again, as when a firewall has forgotten it.
   */
  public void silenceAfter(Predicate<String> request) {
    lastRequest = request;
  }

  /** How many connections have gone silent. */
  public int silenced() {
    return silenced.get();
  }

  private void accept() throws IOException {
    while (!listener.isClosed()) {
      Socket client = listener.accept();
      Socket server = new Socket(upstream.getHost(), upstream.getPort());
      AtomicBoolean silent = new AtomicBoolean();
      inBackground(() -> relay(client, server, bytes -> passesRequest(bytes, silent)));
      inBackground(() -> relay(server, client, bytes -> !silent.get()));
    }
  }

  private boolean passesRequest(String bytes, AtomicBoolean silent) throws IOException {
    if (silent.get()) {
      return false;
    }
    interceptor.before(bytes);
    if (lastRequest.test(bytes)) {
      silent.set(true);
      silenced.incrementAndGet();
    }
    return true;
  }

  private interface Gate {
    boolean passes(String bytes) throws IOException;
  }

  private static void relay(Socket from, Socket to, Gate gate) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      for (int read = from.getInputStream().read(buffer);
          read >= 0;
          read = from.getInputStream().read(buffer)) {
        if (gate.passes(new String(buffer, 0, read, StandardCharsets.ISO_8859_1))) {
          to.getOutputStream().write(buffer, 0, read);
        }
      }
    }
  }

  private interface SocketTask {
    void run() throws IOException;
  }

  private static void inBackground(SocketTask task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException hungUp) {
                // Either side may close at any time, and the relay has then closed the other.
              }
            },
            "intercepting-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
