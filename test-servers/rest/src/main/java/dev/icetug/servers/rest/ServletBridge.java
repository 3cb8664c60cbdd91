package dev.icetug.servers.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs Iceberg's servlet on the JDK's HTTP server, because the Jetty that it needs clashes with
 * Hadoop's. Only the calls that this servlet makes are implemented.
 */
record ServletBridge(HttpServlet servlet) {
  Reply answer(Call call) {
    AtomicInteger status = new AtomicInteger(HttpServletResponse.SC_OK);
    Map<String, String> headers = new HashMap<>();
    StringWriter text = new StringWriter();
    try {
      servlet.service(request(call), response(headers, status, text));
    } catch (ServletException | IOException e) {
      throw new IllegalStateException(e);
    }
    return new Reply(status.get(), headers, text.toString());
  }

  private static HttpServletRequest request(Call call) {
    return implement(
        HttpServletRequest.class,
        (self, method, args) ->
            switch (method.getName()) {
              case "getMethod" -> call.method();
              case "getRequestURI" -> call.path();
              case "getParameterMap" -> parameters(call.query());
              case "getHeaderNames" -> Collections.enumeration(call.headers().keySet());
              case "getHeader" -> call.headers().get(((String) args[0]).toLowerCase(Locale.ROOT));
              case "getReader" -> new BufferedReader(new StringReader(call.body()));
              default -> throw new UnsupportedOperationException(method.toString());
            });
  }

  private static HttpServletResponse response(
      Map<String, String> headers, AtomicInteger status, StringWriter body) {
    return implement(
        HttpServletResponse.class,
        (self, method, args) -> {
          switch (method.getName()) {
            case "getWriter" -> {
              return new PrintWriter(body);
            }
            case "containsHeader" -> {
              return headers.containsKey((String) args[0]);
            }
            case "setStatus" -> {
              // The servlet sets 500 after it writes any error, and counts on that being too late.
              if (body.getBuffer().isEmpty()) {
                status.set((Integer) args[0]);
              }
            }
            case "setHeader" -> headers.put((String) args[0], (String) args[1]);
            default -> throw new UnsupportedOperationException(method.toString());
          }
          return null;
        });
  }

  private static Map<String, String[]> parameters(String query) {
    Map<String, String[]> parameters = new HashMap<>();
    if (!query.isEmpty()) {
      for (String pair : query.split("&", -1)) {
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
