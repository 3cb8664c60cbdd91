package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * A small tmpfs that a test can fill. It is mounted only in the namespace of a child process, so it
 * goes when that process does, and everyone else reaches it through a link into {@code /proc}.
 */
final class SmallDisk implements AutoCloseable {
  private static final int BYTES = 32 << 20;
  private static final int PAGE = 4096;

  private final Process holder;
  private final Path link;

  private SmallDisk(Process holder, Path link) {
    this.holder = holder;
    this.link = link;
  }

  /** Nothing on a machine that does not allow it. */
  static Optional<SmallDisk> linkedAs(Path link) throws IOException {
    if (!Files.exists(Path.of("/proc/self/ns/mnt"))) {
      return Optional.empty();
    }
    Path folder = Files.createTempDirectory(link.getParent(), "tmpfs");
    String script = "mount -t tmpfs -o size=%d none \"$0\" && echo && exec cat".formatted(BYTES);
    Process holder =
        new ProcessBuilder(
                "unshare",
                "--mount",
                "--propagation",
                "private",
                "sh",
                "-c",
                script,
                folder.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    boolean mounted = holder.getInputStream().read() >= 0;
    if (!mounted) {
      return Optional.empty();
    }
    Files.createSymbolicLink(link, Path.of("/proc/" + holder.pid() + "/root" + folder));
    return Optional.of(new SmallDisk(holder, link));
  }

  /** Takes up all the space that is free now. */
  void fill() {
    assertThat(link.toFile().getTotalSpace()).as("the size of the disk").isEqualTo(BYTES);
    assertThatThrownBy(
            () -> {
              try (OutputStream out =
                  Files.newOutputStream(
                      filler(), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                byte[] page = new byte[PAGE];
                for (int written = 0; written <= BYTES; written += PAGE) {
                  out.write(page);
                }
              }
            })
        .isInstanceOf(IOException.class);
  }

  void free() throws IOException {
    Files.delete(filler());
  }

  private Path filler() {
    return link.resolve("filler");
  }

  @Override
  public void close() throws IOException {
    Files.delete(link);
    holder.destroy();
  }
}
