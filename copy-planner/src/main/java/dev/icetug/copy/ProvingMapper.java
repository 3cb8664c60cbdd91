package dev.icetug.copy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Parallel;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.hadoop.StoreSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.tools.CopyListingFileStatus;
import org.apache.hadoop.tools.DistCpConstants;
import org.apache.hadoop.tools.mapred.CopyMapper;

/**
 * A DistCp task that copies as icetug's own process does, and writes a {@link TaskCopy} for each
 * file. DistCp's own task takes no checksum that could be kept.
 */
final class ProvingMapper extends Mapper<Text, CopyListingFileStatus, Text, Text> {
  static final String READ_BACK = "icetug.distcp.read-back";
  static final String PRIVATE = "icetug.distcp.private";

  /** What a task needs and a stock cluster lacks. */
  static final List<String> PACKAGES =
      List.of(
          "dev/icetug/core/",
          "dev/icetug/copy/",
          "dev/failsafe/",
          "com/fasterxml/jackson/",
          "com/github/benmanes/",
          "com/dynatrace/",
          "org/apache/commons/io/");

  private static final long HEARTBEAT_SECONDS = 30;

  /** A file's key in the listing. Hadoop's paths would not keep every address as it is. */
  static Text keyOf(DistCpEngine.Item item) {
    return new Text(
        Json.bytes(new JsonObject().put("source", item.source()).put("target", item.target())));
  }

  @Override
  public void run(Context context) throws IOException, InterruptedException {
    Configuration conf = context.getConfiguration();
    Map<String, String> settings = new HashMap<>();
    conf.forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    // Every address is a full one, so a bare path is a local one.
    settings.put("fs.defaultFS", "file:///");
    Bandwidth bandwidth =
        Bandwidth.ofMegabytes(
            conf.getFloat(
                DistCpConstants.CONF_LABEL_BANDWIDTH_MB, DistCpConstants.DEFAULT_BANDWIDTH_MB));
    ScheduledExecutorService heartbeat = Executors.newSingleThreadScheduledExecutor();
    // One large file may take longer than a task may stay silent.
    Future<?> beating =
        heartbeat.scheduleAtFixedRate(context::progress, 0, HEARTBEAT_SECONDS, TimeUnit.SECONDS);
    try (Storage storage = new Storage(StoreSettings.NONE.with(settings), List.of());
        Parallel parallel = new Parallel(1)) {
      Storage to = conf.getBoolean(PRIVATE, true) ? storage : storage.withDefaultModes();
      RunContext silent = new RunContext(parallel, Progress.SILENT, new Warnings());
      while (context.nextKeyValue()) {
        JsonObject item = Json.parse(context.getCurrentKey().copyBytes());
        copy(
            new StreamCopy(
                storage,
                item.text("source"),
                to,
                item.text("target"),
                WriteMode.CREATE,
                PlannedFile.UNKNOWN_SIZE,
                silent),
            bandwidth,
            context);
      }
    } catch (IOException | RuntimeException e) {
      ListedDistCp.noteFailure(conf, IcetugException.reason(e));
      throw e;
    } finally {
      beating.cancel(false);
      heartbeat.shutdown();
    }
  }

  private static void copy(StreamCopy copy, Bandwidth bandwidth, Context context)
      throws IOException, InterruptedException {
    ProvenFile sent;
    try {
      sent = copy.runThroughThisProcess(bandwidth, Optional.empty()).sent().orElseThrow();
    } catch (IcetugException e) {
      // A source that cannot be read, and a copy by an earlier attempt, are looked at after the
      // job.
      if (e.code() == ErrorCode.CONFLICT || e.location().equals(copy.source())) {
        context
            .getCounter(
                e.code() == ErrorCode.CONFLICT ? CopyMapper.Counter.SKIP : CopyMapper.Counter.FAIL)
            .increment(1);
        return;
      }
      throw e;
    }
    Optional<ProvenFile> proof =
        sent.copyVersion().isPresent() ? Optional.of(sent) : Optional.empty();
    // A local copy is read back after the job, once its new attributes have changed its version.
    if (proof.isEmpty()
        && context.getConfiguration().getBoolean(READ_BACK, false)
        && !copy.to().isLocal(copy.target())) {
      proof = ReadBacks.prove(copy.to(), copy.source(), sent, true);
    }
    TaskCopy result = new TaskCopy(proof.orElse(sent), proof.isPresent());
    context.write(null, new Text(Json.bytes(result.toJson())));
    context.getCounter(CopyMapper.Counter.COPY).increment(1);
    context.getCounter(CopyMapper.Counter.BYTESCOPIED).increment(sent.length());
  }
}
