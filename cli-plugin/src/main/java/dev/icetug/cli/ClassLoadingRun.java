package dev.icetug.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/**
 * Loads the classes that moves use, so that the launcher can archive them: {@code ClassLoadingRun
 * TABLE SCRATCH}.
 */
public final class ClassLoadingRun {
  private static final byte[] EMPTY_LISTING =
      "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>".getBytes(UTF_8);

  private ClassLoadingRun() {}

  public static void main(String[] args) throws IOException {
    Libraries.configure(System.err, false);
    HttpServer sink =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    sink.createContext("/", ClassLoadingRun::answer);
    sink.start();
    int status = run("migrate", "-l", args[0], "-t", args[1] + "/copy", "--verify", "rows");
    // This one fails verification, since nothing is kept. By then it has loaded the clients.
    run(
        "migrate",
        "-l",
        args[0],
        "-t",
        "s3://sink/copy",
        "--state-dir",
        args[1] + "/state",
        "-Dfs.s3a.endpoint=http://127.0.0.1:" + sink.getAddress().getPort(),
        "-Dfs.s3a.endpoint.region=us-east-1",
        "-Dfs.s3a.access.key=unused",
        "-Dfs.s3a.secret.key=unused");
    System.exit(status);
  }

  private static int run(String... args) {
    return Icetug.run(List.of(args), Map.of(), System.out, System.err);
  }

  /** An S3 bucket that takes everything and stays empty. */
  private static void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
      exchange.getResponseHeaders().add("ETag", "unused");
      if (String.valueOf(exchange.getRequestURI().getQuery()).contains("list-type")) {
        exchange.sendResponseHeaders(200, EMPTY_LISTING.length);
        exchange.getResponseBody().write(EMPTY_LISTING);
      } else {
        exchange.sendResponseHeaders(exchange.getRequestMethod().equals("PUT") ? 200 : 404, -1);
      }
    }
  }
}
