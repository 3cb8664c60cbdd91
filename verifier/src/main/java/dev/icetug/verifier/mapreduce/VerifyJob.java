package dev.icetug.verifier.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Progress;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.job.ClusterJob;
import dev.icetug.core.job.JobOptions;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.verifier.compare.FileVersions;
import dev.icetug.verifier.compare.JobResults;
import dev.icetug.verifier.compare.VerifyContext;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.work.WorkList;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;

/**
 * Has one MapReduce job compare the bytes and digest the rows of any number of tables. Tables are
 * added, the job is run once, and then each table's results are asked for.
 */
public final class VerifyJob implements AutoCloseable {
  static final String FOLDER = "icetug.verify.folder";
  static final String SPEC = "spec.json";
  private static final String SHARD_NAMES = "shards";

  /** What a stock cluster lacks, or has in releases too old for Iceberg. */
  private static final List<String> PACKAGES =
      List.of(
          "dev/icetug/core/",
          "dev/icetug/verifier/",
          "org/apache/iceberg/",
          "org/apache/parquet/",
          "shaded/parquet/",
          "org/apache/orc/",
          "org/apache/avro/",
          "com/fasterxml/jackson/",
          "com/github/benmanes/",
          "com/github/luben/",
          "com/dynatrace/",
          "org/h2/",
          "org/roaringbitmap/",
          "io/airlift/",
          "org/threeten/",
          "org/locationtech/",
          "org/apache/commons/pool/",
          "org/apache/commons/compress/",
          "org/apache/commons/lang3/",
          "org/apache/commons/io/");

  private final StoragePair sides;
  private final JobOptions options;
  private final JobInput input = new JobInput();
  private final JobOutput output = new JobOutput();
  private final Set<String> tableIds = ConcurrentHashMap.newKeySet();
  private final Set<String> sourceRoots = new ConcurrentSkipListSet<>();
  private final Set<String> targetRoots = new ConcurrentSkipListSet<>();
  private final KeyTable versions = new KeyTable(0);
  private boolean succeeded;

  public VerifyJob(StoragePair sides, JobOptions options) {
    this.sides = sides;
    this.options = options;
  }

  /**
   * A job has one set of settings. With others, such as a catalog gives for one table, a location
   * may be unreadable or even another file.
   */
  public boolean reaches(StoragePair table) {
    return table.source().settings().equals(sides.source().settings())
        && table.target().settings().equals(sides.target().settings());
  }

  /** Safe for concurrent use. */
  public void add(VerifyContext comparison, WorkList work, FileVersions files) {
    synchronized (versions) {
      files.addTo(versions);
    }
    for (Mapping mapping : comparison.scope().map().mappings()) {
      sourceRoots.add(rootOf(sides.source(), mapping.from()));
      targetRoots.add(rootOf(sides.target(), mapping.to()));
    }
    JobTable table = JobTable.of(comparison);
    if (tableIds.add(table.id())) {
      input.add(table, work);
    }
  }

  private static String rootOf(Storage storage, String folder) {
    String address = storage.qualifiedAddress(folder + "/");
    return address.substring(0, Locations.pathStart(address)) + "/";
  }

  /**
   * Empty unless the table was added, the job has succeeded, and none of the table's files has been
   * replaced since. Hours may lie between the job and a table's turn.
   */
  public Optional<JobResults> resultsOf(VerifyContext comparison, FileVersions files) {
    String id = JobTable.of(comparison).id();
    boolean holds = succeeded && tableIds.contains(id) && !files.anyChangedSince(versions);
    return holds ? Optional.of(output.of(id)) : Optional.empty();
  }

  /** No job is started if there is nothing to read. {@code subject} goes into its name. */
  public void run(String subject, RunContext context) {
    context.cancellation().check();
    if (!input.isEmpty()) {
      ClusterJob cluster = new ClusterJob(sides, sourceRoots, targetRoots, options, PACKAGES);
      cluster.conf().setBoolean("mapreduce.job.user.classpath.first", true);
      cluster.conf().setIfUnset("mapreduce.local.map.tasks.maximum", "2");
      cluster.asUser(
          "The verification job", () -> runOn(cluster, "icetug verify " + subject, context));
    }
    succeeded = true;
  }

  /** For a job that many tables share. If it fails, each of them is left to a job of its own. */
  public void runOrWarn(RunContext context) {
    try {
      run(Quantities.count(tableIds.size(), "table"), context);
    } catch (IcetugException e) {
      if (!context.cancellation().isRequested()) {
        context
            .warnings()
            .add(
                Warnings.Code.SHARED_JOB_FAILED,
                "",
                e.getMessage() + " Each table is now verified in a job of its own.");
      }
    }
  }

  private JobID runOn(ClusterJob cluster, String name, RunContext context)
      throws IOException, InterruptedException, ClassNotFoundException {
    Configuration conf = cluster.conf();
    try (Job job = Job.getInstance(conf, name)) {
      Path folder =
          new Path(
              JobSubmissionFiles.getStagingDir(new Cluster(conf), conf),
              "_icetug-" + UUID.randomUUID());
      FileSystem fs = folder.getFileSystem(conf);
      try {
        int maps = writeInput(cluster, fs, folder);
        configure(job, folder);
        cluster.addTokens(job);
        job.submit();
        context.progress().begin("Verifying in " + job.getJobID(), maps, Progress.UNKNOWN);
        Optional<String> failure = ClusterJob.await(job, context, maps, 0);
        if (failure.isPresent()) {
          throw ClusterJob.failure("The verification job " + job.getJobID(), failure.get(), null);
        }
        output.read(fs, new Path(folder, "out"), conf);
        return job.getJobID();
      } finally {
        fs.delete(folder, true);
      }
    }
  }

  /** Returns the number of shards. */
  private int writeInput(ClusterJob cluster, FileSystem fs, Path folder) throws IOException {
    JsonObject spec =
        new JsonObject()
            .put("local", cluster.isLocal())
            .put("source_default_fs", sides.source().normalizer().qualified("/"))
            .put("target_default_fs", sides.target().normalizer().qualified("/"))
            .put("mounts", Mapping.toJson(sides.source().mounts()));
    write(fs, new Path(folder, SPEC), Json.bytes(spec));
    try (ShardFiles shards = new ShardFiles(cluster.conf(), folder)) {
      input.divide(options.maps(), shards);
      write(fs, new Path(folder, SHARD_NAMES), String.join("\n", shards.names()).getBytes(UTF_8));
      return shards.names().size();
    }
  }

  private static void write(FileSystem fs, Path file, byte[] content) throws IOException {
    try (OutputStream out = fs.create(file)) {
      out.write(content);
    }
  }

  private static void configure(Job job, Path folder) throws IOException {
    job.getConfiguration().set(FOLDER, folder.toString());
    job.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.addInputPath(job, new Path(folder, SHARD_NAMES));
    job.setMapperClass(VerifyMapper.class);
    job.setNumReduceTasks(0);
    job.setMapSpeculativeExecution(false);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(BytesWritable.class);
    job.setOutputFormatClass(SequenceFileOutputFormat.class);
    SequenceFileOutputFormat.setOutputPath(job, new Path(folder, "out"));
  }

  @Override
  public void close() {
    input.close();
    output.close();
  }
}
