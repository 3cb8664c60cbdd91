package dev.icetug.verifier.work;

import dev.icetug.core.Parallel;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.rows.RowDigest;
import dev.icetug.verifier.rows.RowReader;
import dev.icetug.verifier.rows.SharedDecoding;
import dev.icetug.verifier.rows.TaskRead;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Digests the reads of one file, with as few decodings as their bytes allow. Safe for concurrent
 * use.
 */
public final class FileWorker {

  private final Function<Side, RowReader> readers;

  private final BiConsumer<String, RowDigest> results;
  private final Parallel parallel;

  /** {@code results} receives each digest with the key of its read. */
  public FileWorker(
      Function<Side, RowReader> readers, BiConsumer<String, RowDigest> results, Parallel parallel) {
    this.readers = readers;

    this.results = results;
    this.parallel = parallel;
  }

  /**
   * Gives the results of all the reads of one file.
   *
   * @param equalSources more source files that have been proven to equal the target's
   * @throws IcetugException if a file cannot be read
   */
  public void digest(FileWork work, Set<String> equalSources) {
    List<FileWork.Read> withTargetsBytes = new ArrayList<>();
    Map<String, List<FileWork.Read>> bySourceFile = new LinkedHashMap<>();
    for (FileWork.Read read : work.reads()) {
      String path = read.task().data().path();
      if (read.hasTargetsBytes() || equalSources.contains(path)) {
        withTargetsBytes.add(read);
      } else {
        bySourceFile.computeIfAbsent(path, unused -> new ArrayList<>()).add(read);
      }
    }
    digestTogether(withTargetsBytes);
    bySourceFile.values().forEach(this::digestTogether);
  }

  private void digestTogether(List<FileWork.Read> sameBytes) {
    List<TaskRead> reads =
        sameBytes.stream().map(read -> readers.apply(read.side()).readOf(read.task())).toList();
    List<RowDigest> digests = SharedDecoding.digest(reads, parallel);
    for (int i = 0; i < sameBytes.size(); i++) {
      results.accept(sameBytes.get(i).key(), digests.get(i));
    }
  }
}
