package dev.icetug.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Stands in front of moto's services other than S3, and lets a test play what moto lacks. */
public final class AwsFront implements AutoCloseable {
  /** {@code action} is the name of a JSON call, such as {@code GetTable}, or else the path. */
  public record Call(String action, String body) {}

  public record Reply(int status, String body) {}

  /** Gives the reply to a call, and may ask moto for its own. */
  public interface Script {
    Reply answer(Call call, Supplier<Reply> moto);
  }

  private final URI upstream;
  private final HttpServer server = HttpServer.create(Loopback.anyPort(), 0);
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private volatile Script script = (call, moto) -> moto.get();

  public AwsFront(URI upstream) throws IOException {
    this.upstream = upstream;
    server.createContext("/", this::handle);
    server.start();
  }

  public URI uri() {
    return Loopback.http(server.getAddress().getPort());
  }

  public void play(Script next) {
    script = next;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String target = exchange.getRequestHeaders().getFirst("X-Amz-Target");
      String action =
          target == null ? exchange.getRequestURI().getPath() : target.replaceFirst(".*\\.", "");
      Reply reply = script.answer(new Call(action, body), () -> forward(exchange, body));
      byte[] bytes = reply.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(reply.status(), bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  /** Moto tells the service from the signature, which it does not check. */
  private Reply forward(HttpExchange exchange, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(upstream.resolve(exchange.getRequestURI()))
            .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofString(body));
    for (String name : List.of("Authorization", "Content-Type", "X-Amz-Target")) {
      Optional.ofNullable(exchange.getRequestHeaders().getFirst(name))
          .ifPresent(value -> request.header(name, value));
    }
    HttpResponse<String> reply =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    return new Reply(reply.statusCode(), reply.body());
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
