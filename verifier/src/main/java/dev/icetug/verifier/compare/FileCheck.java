package dev.icetug.verifier.compare;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.core.storage.ShortFiles;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import dev.icetug.verifier.table.FileProofs.Dated;
import dev.icetug.verifier.table.FileProofs.Trust;
import dev.icetug.verifier.table.RememberedReads.Compared;
import dev.icetug.verifier.table.TableReader;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Looks at each data, delete and statistics file once, however many snapshots share it. */
public final class FileCheck implements AutoCloseable {
  /** Stands for the recorded sizes of a DELETED entry. */
  private static final long REMOVED = Long.MIN_VALUE + 1;

  private record FilePair(
      String target, String source, FileKind kind, long sourceRecorded, long targetRecorded) {
    static FilePair of(byte[] record) {
      Unpacker fields = new Unpacker(record);
      return new FilePair(
          fields.text(),
          fields.text(),
          FileKind.valueOf(fields.text()),
          fields.number(),
          fields.number());
    }
  }

  private final VerifyContext comparison;
  private final Findings findings;
  private final SharingCheck sharing;
  private final AttributeCheck attributes;
  private final ProvenFiles proven;
  private final BytesCheck bytes;
  private final SpillSorter files = new SpillSorter();

  private final FileVersions versions = new FileVersions();

  private final FileCounts sourceFiles = new FileCounts();
  private final FileCounts targetFiles = new FileCounts();
  private final FileCounts copied = new FileCounts();

  private final DoubleAccumulator lowestSampleValue = new DoubleAccumulator(Math::min, 1);

  public FileCheck(
      VerifyContext comparison,
      SharingCheck sharing,
      AttributeCheck attributes,
      ProvenFiles proven,
      BytesCheck bytes) {
    this.proven = proven;
    this.bytes = bytes;
    this.attributes = attributes;
    this.comparison = comparison;
    this.findings = comparison.findings();
    this.sharing = sharing;
  }

  void add(FileKind kind, String source, long sourceRecorded, String target, long targetRecorded) {
    files.add(
        new Packer()
            .text(target)
            .text(source)
            .text(kind.name())
            .number(sourceRecorded)
            .number(targetRecorded)
            .pack());
    if (comparison.options().sample() < 1 && !kind.isRewritten()) {
      lowestSampleValue.accumulate(comparison.options().sampleValue(source));
    }
  }

  /** Notes the path of a DELETED entry, which must not be that of another, live file. */
  void addRemoved(FileKind kind, String source, String target) {
    files.add(
        new Packer()
            .text(target)
            .text(source)
            .text(kind.name())
            .number(REMOVED)
            .number(REMOVED)
            .pack());
  }

  public void run() {
    RunContext context = comparison.run();
    if (comparison.options().level().includes(Level.BYTES)) {
      beginComparing(context.progress());
    } else {
      context.progress().begin("Checking files", Progress.UNKNOWN, Progress.UNKNOWN);
    }
    context
        .parallel()
        .forEach(
            files.groups(),
            group -> {
              List<FilePair> all = group.stream().map(FilePair::of).toList();
              List<FilePair> live =
                  all.stream().filter(file -> file.sourceRecorded() != REMOVED).toList();
              if (!live.isEmpty()) {
                checkMerged(all);
                check(live);
              }
              context.progress().advance(1, 0);
            });
  }

  /** Counting first costs a pass over the sorted list, which is little beside reading the files. */
  private void beginComparing(Progress progress) {
    long count = 0;
    long total = 0;
    for (List<byte[]> group : files.groups()) {
      count++;
      for (byte[] record : group) {
        FilePair file = FilePair.of(record);
        if (file.sourceRecorded() != REMOVED) {
          total +=
              !file.kind().isRewritten() && isChosen(file) ? Math.max(0, file.targetRecorded()) : 0;
          break;
        }
      }
    }
    progress.begin("Comparing bytes", count, total);
  }

  /** All that the manifests say about one target file. */
  private void check(List<FilePair> references) {
    FilePair file = references.get(0);
    Lookup after = lookUp(Side.TARGET, comparison.target(), file.target());
    Lookup before = lookUp(Side.SOURCE, comparison.source(), file.source());
    FileInfo target = after.info();
    Optional<Compared> known =
        target == null
            ? Optional.empty()
            : comparison.reads().find(file.source(), file.target(), target);
    FileInfo source =
        before.missing() ? known.map(found -> asItWas(file, found)).orElse(null) : before.info();
    if (source != null) {
      sourceFiles.add(file.kind(), source.length());
    }
    if (target == null) {
      if (after.missing()) {
        reportMissing(file, before.missing());
      }
      return;
    }
    targetFiles.add(file.kind(), target.length());
    if (source == null) {
      if (before.missing() && file.kind() == FileKind.STATISTICS) {
        checkStatisticsAlone(file);
      } else if (before.missing()) {
        findings.add(
            FindingCode.SOURCE_UNREADABLE,
            Side.SOURCE,
            file.source(),
            file.source() + " does not exist");
      }
      comparison.checkRecordedSize(
          file.target(), file.targetRecorded(), target.length(), "file_size_in_bytes");
      return;
    }
    if (!before.missing()) {
      sharing.note(file.source(), source, file.target(), target);
      attributes.checkFile(file.source(), file.target());
    }
    if (file.kind().isRewritten()) {
      proven.keep(file.target());
    } else if (source.length() != target.length()
        && proven.reportIfSourceIsDamaged(file.source(), file.target())) {
      return;
    }
    references.forEach(reference -> checkSizes(reference, source.length(), target.length()));
    boolean equalBytes = known.equals(Optional.of(new Compared(source.length(), true)));
    if (!file.kind().isRewritten()) {
      copied.add(file.kind(), target.length());
      if (source.length() == target.length()) {
        equalBytes = checkContent(file, source, target, equalBytes);
      }
    }
    comparison
        .reads()
        .add(file.source(), file.target(), target, new Compared(source.length(), equalBytes));
  }

  /**
   * Returns whether the bytes are known to be equal.
   *
   * @param foundEqual whether an earlier attempt of this run has found them so
   */
  private boolean checkContent(
      FilePair file, FileInfo source, FileInfo target, boolean foundEqual) {
    if (!needsBytes(file)) {
      checkEnding(file, target.length());
      return foundEqual;
    }
    Optional<Dated<ProvenFile>> proof = proofOf(file, source, target);
    // The copy that made a proof has looked at the ending already.
    if (proof.isEmpty()) {
      checkEnding(file, target.length());
    }
    BytesCheck.Pair pair =
        new BytesCheck.Pair(file.source(), file.target(), file.kind(), target.length());
    // An earlier attempt may have relied on proof that has been revoked since.
    if (proof.isEmpty() && (!foundEqual || proven.trustFor(file.target()) == Trust.NOTHING)) {
      return bytes.compareOrDefer(pair, source, target);
    }
    proof.ifPresent(found -> proven.use(file.source(), found));
    bytes.countEqual(pair);
    return true;
  }

  /** A file whose version cannot be had is read, which reports any failure. */
  private Optional<Dated<ProvenFile>> proofOf(FilePair file, FileInfo source, FileInfo target) {
    try {
      return proven.covering(file.source(), source, file.target(), target);
    } catch (IcetugException e) {
      if (!e.location().equals(file.source()) && !e.location().equals(file.target())) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** No row depends on statistics, so a copy that has outlived its source stops nothing. */
  private void checkStatisticsAlone(FilePair file) {
    findings.sourceFlaw(file.source(), "this statistics file does not exist, and its copy is kept");
    if (!comparison.verified().isEmpty()) {
      return;
    }
    proven.keep(file.target());
    if (isChosen(file) && proven.contradicts(file.target())) {
      findings.target(
          FindingCode.BYTES_DIFFER,
          file.target(),
          "its bytes differ from those of its proof. Its source is gone, so delete it");
    }
  }

  /** A source file that maintenance has removed since an earlier attempt looked at it. */
  private static FileInfo asItWas(FilePair file, Compared found) {
    return new FileInfo(Locations.name(file.source()), false, found.sourceLength(), "", "");
  }

  /** A file's facts. Without them it is either missing, or its store failed, which was reported. */
  private record Lookup(@Nullable FileInfo info, boolean missing) {}

  private Lookup lookUp(Side side, TableReader table, String location) {
    return findings
        .read(
            side,
            location,
            () -> {
              FileInfo info = table.file(location).orElse(null);
              if (info != null && comparison.options().job().isPresent()) {
                versions.add(side, location, info);
              }
              return new Lookup(info, info == null);
            })
        .orElse(new Lookup(null, false));
  }

  private void reportMissing(FilePair file, boolean atSourceToo) {
    if (atSourceToo && file.kind() == FileKind.STATISTICS) {
      findings.sourceFlaw(file.source(), "this statistics file is missing on both sides");
    } else {
      findings.target(
          FindingCode.FILE_MISSING,
          file.target(),
          file.target() + " does not exist" + (atSourceToo ? ", and neither does its source" : ""));
    }
  }

  private void checkMerged(List<FilePair> references) {
    if (references.size() > 1) {
      UnaryOperator<String> place =
          comparison
              .source()
              .live()
              .<UnaryOperator<String>>map(table -> table.storage()::canonical)
              .orElse(LocationNormalizer.LOCAL::canonical);
      FilePair first = references.get(0);
      references.stream()
          .filter(other -> !place.apply(other.source()).equals(place.apply(first.source())))
          .findFirst()
          .ifPresent(
              other ->
                  findings.target(
                      FindingCode.FILES_MERGED,
                      first.target(),
                      "it stands for both %s and %s".formatted(first.source(), other.source())));
    }
  }

  /** A copied file is held to the source's real length, whatever the table records. */
  private void checkSizes(FilePair file, long sourceLength, long targetLength) {
    if (!file.kind().isRewritten() && sourceLength != targetLength) {
      findings.target(
          FindingCode.WRONG_SIZE,
          file.target(),
          "it has %d bytes, and its source has %d".formatted(targetLength, sourceLength));
    } else {
      comparison.checkRecordedSize(
          file.source(),
          file.sourceRecorded(),
          sourceLength,
          file.target(),
          file.targetRecorded(),
          targetLength,
          "file_size_in_bytes");
    }
  }

  /** A true copy of a file that was cut short cannot be read either. */
  private void checkEnding(FilePair file, long length) {
    findings.attempt(
        Side.TARGET,
        file.target(),
        () ->
            ShortFiles.requireWhole(
                comparison.target().storage(), file.target(), length, file.targetRecorded()));
  }

  /** A renamed file is always compared, since two files of one size could have been swapped. */
  private boolean needsBytes(FilePair file) {
    LocationNormalizer names = comparison.target().storage().normalizer();
    String expected = comparison.scope().map().mapOrKeep(file.source());
    if (!expected.equals(file.target())
        && !names.canonical(expected).equals(names.canonical(file.target()))) {
      findings.target(FindingCode.FILES_RENAMED, file.target(), "it was " + file.source());
      return true;
    }
    return isChosen(file);
  }

  /** Whether the level, the scope and the sample ask for this file's bytes. */
  private boolean isChosen(FilePair file) {
    VerifyOptions options = comparison.options();
    return options.level().includes(Level.BYTES)
        && !comparison.verified().hasCarriedFile(file.target())
        && (options.sample() >= 1
            || options.sampleValue(file.source())
                <= Math.max(options.sample(), lowestSampleValue.get()));
  }

  /** Kept only where a job is to read the files. */
  public FileVersions versions() {
    return versions;
  }

  public FileCounts sourceFiles() {
    return sourceFiles;
  }

  public FileCounts targetFiles() {
    return targetFiles;
  }

  public Verification.Coverage coverage() {
    return bytes.coverageOf(copied);
  }

  @Override
  public void close() {
    files.close();

    versions.close();
  }
}
