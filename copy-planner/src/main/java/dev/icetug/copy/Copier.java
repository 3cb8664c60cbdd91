package dev.icetug.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.copy.TargetFileClassifier.TargetFileState;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.ErrorCollector;
import dev.icetug.core.Progress;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.TemporaryFile;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.plan.PlanHeader;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.core.storage.access.EncryptionGuard;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/**
 * Carries out a list of copies phase by phase, so that no file arrives before those that it cites.
 */
public final class Copier {
  private static final long LARGE_BYTES = 1L << 40;
  private static final long LARGE_FILES = 1_000_000;

  private final CopyList list;
  private final Optional<DistCpEngine> engine;
  private final Storage target;
  private final RunContext context;
  private final CopyOptions options;
  private final Journal journal;
  private final FileCopier copier;
  private final TargetFileClassifier classifier;
  private final ErrorCollector refusals = new ErrorCollector();
  private final List<Transfer> metadataFiles = new ArrayList<>();
  private final long abandonedBefore = TemporaryFile.abandonedSoFar();

  /** Absent files that the recorder has not been told of. */
  private final Queue<PlannedFile> unrecorded = new ConcurrentLinkedQueue<>();

  /** The journal and any backups are kept in {@code work}. */
  public Copier(CopyList list, WorkFolder work, RunContext context, CopyOptions options) {
    this.list = list;
    this.target = list.sides().target();
    this.context = context;
    this.options = options;
    this.engine = options.distCp();
    this.copier = new FileCopier(list, work, context, options);
    this.journal = copier.journal();
    this.classifier = copier.classifier();
  }

  /** Copies all but the metadata JSON, so the target is whole but no reader finds it yet. */
  public Unpublished copyFiles() {
    Optional<FolderGuard> guard =
        list.header()
            .filter(plan -> !options.continuesCopy())
            .map(plan -> new FolderGuard(list.sides(), plan, options.neighbours()));
    list.header()
        .ifPresent(
            plan ->
                EncryptionGuard.require(
                    list.sides().source(), plan.sourceMetadata(), target, plan.targetMetadata()));
    checkMetadataFiles();
    if (!options.dryRun()) {
      if (journal.wasInterrupted()) {
        removeTemporaryFiles();
      }
      journal.begin();
      // The claim on the metadata folder would otherwise make that folder with the default mode.
      metadataFiles.forEach(copier.preserver()::prepareFolders);
    }
    FileCounts tally = list.tally();
    suggestDistCp(tally);
    context
        .progress()
        .begin(
            "Copying",
            tally.files() - metadataFiles.size(),
            list.header().isPresent() ? tally.bytes() - metadataBytes() : Progress.UNKNOWN);
    try {
      Phases phases = new Phases(list.transfers().iterator());
      if (engine.isPresent() && !options.dryRun()) {
        copyWithDistCp(phases, engine.get());
      }
      copyInBatches(phases);
      copier.flushFolders();
    } finally {
      if (!options.dryRun()) {
        journal.flush();
      }
    }
    return new Unpublished(guard);
  }

  /** A file that is refused does not keep the others of its phase from being copied. */
  private void copyInBatches(Phases phases) {
    int phase = FileKind.DATA.phase();
    List<Transfer> batch;
    do {
      batch = phases.nextBatch(FileKind.MANIFEST_LIST.phase());
      Map<Integer, List<Classified>> byPhase = new TreeMap<>();
      for (Classified next : classifyAndRecord(batch)) {
        byPhase.computeIfAbsent(next.file().kind().phase(), unused -> new ArrayList<>()).add(next);
      }
      for (Map.Entry<Integer, List<Classified>> files : byPhase.entrySet()) {
        if (files.getKey() > phase) {
          refusals.throwIfAny();
          phase = files.getKey();
        }
        context
            .parallel()
            .forEach(
                files.getValue(),
                next -> refusals.attempt(() -> copier.carryOut(next.file(), next.state())));
        copier.goodCopies().finish(context.parallel(), refusals);
      }
    } while (!batch.isEmpty());
    refusals.throwIfAny();
  }

  private record Classified(Transfer file, TargetFileState state) {}

  /** Leaves out the files that are refused. */
  private List<Classified> classifyAndRecord(List<Transfer> batch) {
    Map<Transfer, TargetFileState> states = new ConcurrentHashMap<>();
    context
        .parallel()
        .forEach(
            batch, file -> refusals.attempt(() -> states.put(file, classifier.classify(file))));
    List<PlannedFile> found =
        batch.stream()
            .filter(
                file ->
                    states.get(file) == TargetFileState.GOOD_COPY
                        || states.get(file) == TargetFileState.TO_MEND
                        || states.get(file) == TargetFileState.TO_REPLACE)
            .map(Transfer::planned)
            .toList();
    if (!found.isEmpty() && options.recorder().beforeRelyingOn(found)) {
      return classifyAndRecord(batch);
    }
    List<Classified> classified = new ArrayList<>();
    for (Transfer file : batch) {
      TargetFileState state = states.get(file);
      if (state != null) {
        classified.add(new Classified(file, state));
      }
      if (state == TargetFileState.ABSENT) {
        unrecorded.add(file.planned());
      }
    }
    if (!unrecorded.isEmpty()) {
      options.recorder().beforeCopying(List.copyOf(unrecorded));
      unrecorded.clear();
    }
    return classified;
  }

  /** Finds a metadata file that is in the way before the many other files are copied. */
  private void checkMetadataFiles() {

    for (Transfer file : list.transfers()) {
      if (file.kind().publishes()) {
        metadataFiles.add(file);
      }
    }
    context
        .parallel()
        .forEach(
            metadataFiles,
            file ->
                refusals.attempt(
                    () -> {
                      if (file.kind() != FileKind.VERSION_HINT
                          && classifier.classify(file) == TargetFileState.ABSENT) {
                        classifier.sourceInfo(file);
                        unrecorded.add(file.planned());
                      }
                    }));
    refusals.throwIfAny();
  }

  /**
   * A copy that lacks only its metadata JSON. Only this class can publish, so metadata JSON is
   * always written last.
   */
  public final class Unpublished {
    private final Optional<FolderGuard> guard;

    private Unpublished(Optional<FolderGuard> guard) {
      this.guard = guard;
    }

    /** The metadata files that wait in staging, by their targets. */
    public Map<String, String> heldBack() {
      return metadataFiles.stream().collect(Collectors.toMap(Transfer::target, Transfer::source));
    }

    /** Copies the metadata JSON files, the newest last, and then writes the version hint. */
    public void publish() {
      publishGuarded(List.of(FileKind.OLDER_METADATA, FileKind.METADATA));
    }

    /** Publishes the newest file first, so that no reader ever sees an older version as current. */
    public void publishNewestFirst() {
      publishGuarded(List.of(FileKind.METADATA, FileKind.OLDER_METADATA));
    }

    /** Ends the copy without publishing it. */
    public void endWithoutPublishing() {
      finish();
    }

    private void publishGuarded(List<FileKind> order) {
      if (guard.isPresent() && !options.dryRun()) {
        guard.get().publish(() -> copyMetadataFiles(order));
      } else {
        copyMetadataFiles(order);
      }
    }
  }

  private void copyMetadataFiles(List<FileKind> order) {
    context.progress().begin("Publishing", metadataFiles.size(), metadataBytes());
    order.forEach(kind -> copyAll(metadataFilesOf(kind)));
    if (!options.dryRun()) {
      metadataFilesOf(FileKind.VERSION_HINT).stream()
          .filter(hint -> copier.result().shared() == 0)
          .forEach(hint -> copier.writeHint(hint, hint.from().read(hint.source())));
      list.header().ifPresent(this::writeHint);
    }
    finish();
  }

  private void finish() {
    if (!options.dryRun()) {
      copier.flushFolders();
      copier.preserver().finishFolders(context);
      // While the journal says that a run is under way, the next one looks for temporary files.
      if (TemporaryFile.abandonedSoFar() == abandonedBefore) {
        journal.end();
      }
    }
  }

  /** For a caller that will not run this list again. */
  public void discardJournal() {
    journal.discard(context.parallel());
  }

  private long metadataBytes() {
    return metadataFiles.stream().mapToLong(file -> Math.max(0, file.size())).sum();
  }

  private List<Transfer> metadataFilesOf(FileKind kind) {
    return metadataFiles.stream().filter(file -> file.kind() == kind).toList();
  }

  private void writeHint(PlanHeader plan) {
    String folder = Locations.parent(plan.targetMetadata());
    String name = Locations.name(plan.targetMetadata());
    // Running an old plan again must not take readers back to its version, which only a listing
    // shows. A catch-up is known to bring the newest version.
    if (plan.versionHint().isPresent()
        && target.features(folder).lists()
        && (options.continuesCopy()
            || TableLocator.newestNames(TableLocator.metadataNames(target, folder))
                .contains(name))) {
      String hint = Locations.join(folder, MetadataFiles.VERSION_HINT);
      copier.writeHint(
          new Transfer(
              FileKind.VERSION_HINT,
              list.sides().source(),
              plan.sourceMetadata(),
              hint,
              PlannedFile.UNKNOWN_SIZE),
          plan.versionHint().get().getBytes(UTF_8));
    }
  }

  private void copyAll(Iterable<Transfer> files) {
    context
        .parallel()
        .forEach(
            files,
            file -> refusals.attempt(() -> copier.carryOut(file, classifier.classify(file))));
    refusals.throwIfAny();
  }

  /**
   * DistCp is given only files that the target lacks, so it never skips, replaces or deletes one.
   */
  private void copyWithDistCp(Phases phases, DistCpEngine distCp) {
    try (DistCpBatch batch = new DistCpBatch(list.sides())) {
      List<Transfer> files;
      do {
        files = phases.nextBatch(FileKind.DATA.phase());
        context
            .parallel()
            .forEach(
                classifyAndRecord(files),
                next -> refusals.attempt(() -> addOrCopy(next, batch, distCp)));
      } while (!files.isEmpty());
      // Maintenance may have removed a file, and the next attempt will want the others.
      if (refusals.all().stream().anyMatch(refusal -> refusal.code() != ErrorCode.MISSING_FILE)) {
        refusals.throwIfAny();
      }
      batch.copy(
          distCp,
          TaskProof.wantedBy(options),
          context,
          (file, copied, report, owner) -> copier.arrivedByDistCp(file, copied, report));
    }
    copier.goodCopies().finish(context.parallel(), refusals);
    refusals.throwIfAny();
  }

  private void addOrCopy(Classified next, DistCpBatch batch, DistCpEngine distCp) {
    if (next.state() == TargetFileState.ABSENT) {
      FileInfo source = classifier.sourceInfo(next.file());
      if (copier.guard().suitsJob(next.file(), source)
          && distCp.prepare(list.sides(), next.file(), source, copier.preserver())) {
        batch.add(next.file(), source.length(), 0);
        return;
      }
    }
    copier.carryOut(next.file(), next.state());
  }

  private void suggestDistCp(FileCounts tally) {
    if (engine.isEmpty() && (tally.bytes() > LARGE_BYTES || tally.files() > LARGE_FILES)) {
      context
          .progress()
          .note(
              "This plan has %s (%s). With a YARN cluster, --engine distcp would spread the copy over it."
                  .formatted(
                      Quantities.count(tally.files(), "file"), Quantities.bytes(tally.bytes())));
    }
  }

  /** A kill or an outage leaves the files that were being written under their temporary names. */
  private void removeTemporaryFiles() {
    Set<String> folders = new TreeSet<>();
    list.transfers().forEach(file -> folders.add(Locations.parent(file.target())));
    context.step(
        "Tidying after the last run",
        folders,
        folder -> TargetFolder.removeTemporaryFiles(target, folder));
  }

  public CopyResult result() {
    return copier.result();
  }

  public String backupFolder() {
    return copier.backupFolder();
  }
}
