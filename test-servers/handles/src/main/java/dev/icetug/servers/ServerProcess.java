package dev.icetug.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A child process that logs to a file and does not outlive this JVM. */
final class ServerProcess implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);
  private static final int TAIL_LINES = 60;

  private final String name;
  private final Process process;
  private final Path log;

  private ServerProcess(String name, Process process, Path log) {
    this.name = name;
    this.process = process;
    this.log = log;
  }

  /**
   * Returns once the server is ready. The command must exit when its standard input ends, which is
   * the one signal that still arrives when this JVM is killed.
   */
  static ServerProcess start(
      String name, Path folder, ProcessBuilder command, BooleanSupplier ready) throws IOException {
    Path log = Files.createDirectories(folder).resolve(name + ".log");
    command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    command.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    ServerProcess server = new ServerProcess(name, command.start(), log);
    try {
      server.await(ready);
      return server;
    } catch (IOException | RuntimeException e) {
      server.close();
      throw e;
    }
  }

  Path log() {
    return log;
  }

  /**
   * Kills outright: no test needs the server's state afterwards, and a clean stop takes seconds.
   */
  @Override
  public void close() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  private void await(BooleanSupplier ready) throws IOException {
    long started = System.nanoTime();
    try {
      while (!ready.getAsBoolean()) {
        if (process.waitFor(100, TimeUnit.MILLISECONDS)) {
          throw failure("exited with status " + process.exitValue());
        }
        if (System.nanoTime() - started > START_LIMIT.toNanos()) {
          throw failure("was not ready after " + START_LIMIT.toMinutes() + " minutes");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + name);
    }
  }

  private IOException failure(String what) throws IOException {
    // Unlike Files.readString, this tolerates bytes that are not UTF-8.
    List<String> lines = new String(Files.readAllBytes(log), UTF_8).lines().toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return new IOException(
        "Server %s %s. The end of %s:%n%s".formatted(name, what, log, String.join("\n", tail)));
  }
}
