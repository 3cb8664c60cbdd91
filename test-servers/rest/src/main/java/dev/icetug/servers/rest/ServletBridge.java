package dev.icetug.servers.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs Iceberg's servlet on the JDK's HTTP server, because the Jetty that it needs clashes with
 * Hadoop's. Only the calls that this servlet makes are implemented.
 */
record ServletBridge(HttpServlet servlet) implements HttpHandler {
  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      AtomicInteger status = new AtomicInteger(HttpServletResponse.SC_OK);
      StringWriter text = new StringWriter();
      try {
        servlet.service(request(exchange), response(exchange, status, text));
      } catch (ServletException | RuntimeException e) {
        // The JDK's server would drop the connection and log nothing.
        e.printStackTrace();
        status.set(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
      }
      byte[] body = text.toString().getBytes(UTF_8);
      boolean empty = body.length == 0 || exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(status.get(), empty ? -1 : body.length);
      if (!empty) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private static HttpServletRequest request(HttpExchange exchange) {
    return implement(
        HttpServletRequest.class,
        (self, method, args) ->
            switch (method.getName()) {
              case "getMethod" -> exchange.getRequestMethod();
              case "getRequestURI" -> exchange.getRequestURI().getRawPath();
              case "getParameterMap" -> parameters(exchange.getRequestURI());
              case "getHeaderNames" ->
                  Collections.enumeration(exchange.getRequestHeaders().keySet());
              case "getHeader" -> exchange.getRequestHeaders().getFirst((String) args[0]);
              case "getReader" ->
                  new BufferedReader(new InputStreamReader(exchange.getRequestBody(), UTF_8));
              default -> throw new UnsupportedOperationException(method.toString());
            });
  }

  private static HttpServletResponse response(
      HttpExchange exchange, AtomicInteger status, StringWriter body) {
    return implement(
        HttpServletResponse.class,
        (self, method, args) -> {
          switch (method.getName()) {
            case "getWriter" -> {
              return new PrintWriter(body);
            }
            case "containsHeader" -> {
              return exchange.getResponseHeaders().containsKey((String) args[0]);
            }
            case "setStatus" -> {
              // The servlet sets 500 after it writes any error, and counts on that being too late.
              if (body.getBuffer().isEmpty()) {
                status.set((Integer) args[0]);
              }
            }
            case "setHeader" ->
                exchange.getResponseHeaders().set((String) args[0], (String) args[1]);
            default -> throw new UnsupportedOperationException(method.toString());
          }
          return null;
        });
  }

  private static Map<String, String[]> parameters(URI uri) {
    Map<String, String[]> parameters = new HashMap<>();
    if (uri.getRawQuery() != null) {
      for (String pair : uri.getRawQuery().split("&", -1)) {
        String[] parts = pair.split("=", 2);
        String value = parts.length > 1 ? URLDecoder.decode(parts[1], UTF_8) : "";
        parameters.put(URLDecoder.decode(parts[0], UTF_8), new String[] {value});
      }
    }
    return parameters;
  }

  private static <T> T implement(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
