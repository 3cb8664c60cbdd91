package dev.icetug.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskFileIOTest {
  @Test
  void twoThreadsWriteIntoANewFolderAtOnce(@TempDir Path root) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      for (int round = 0; round < 500; round++) {
        Path folder = root.resolve(round + "/data");
        CyclicBarrier start = new CyclicBarrier(2);
        List<Callable<Path>> writers =
            List.of(
                () -> write(folder.resolve("a"), start), () -> write(folder.resolve("b"), start));
        for (Future<Path> written : threads.invokeAll(writers)) {
          assertThat(written.get()).exists();
        }
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static Path write(Path file, CyclicBarrier start) throws Exception {
    start.await();
    new DiskFileIO().newOutputFile(file.toString()).create().close();
    return file;
  }
}
