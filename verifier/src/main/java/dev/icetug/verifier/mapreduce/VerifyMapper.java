package dev.icetug.verifier.mapreduce;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.hadoop.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Reads the files of one shard of a {@link VerifyJob}. It opens no manifest. */
public final class VerifyMapper extends Mapper<LongWritable, Text, Text, BytesWritable> {
  private static final long HEARTBEAT_SECONDS = 30;

  @Override
  protected void map(LongWritable offset, Text line, Context context) throws IOException {
    ScheduledExecutorService heartbeat = Executors.newSingleThreadScheduledExecutor();
    // One large file may take longer than a task may stay silent.
    Future<?> beating =
        heartbeat.scheduleAtFixedRate(context::progress, 0, HEARTBEAT_SECONDS, TimeUnit.SECONDS);
    try {
      readShard(line.toString(), context);
    } finally {
      beating.cancel(false);
      heartbeat.shutdown();
    }
  }

  private static void readShard(String name, Context context) throws IOException {
    Configuration conf = context.getConfiguration();
    Path folder = new Path(conf.get(VerifyJob.FOLDER));
    JsonObject spec;
    try (InputStream in = folder.getFileSystem(conf).open(new Path(folder, VerifyJob.SPEC))) {
      spec = Json.parse(in.readAllBytes());
    }
    try (StoragePair sides =
            new StoragePair(
                storage(conf, spec, "source_default_fs"),
                storage(conf, spec, "target_default_fs"));
        ShardReader reader =
            new ShardReader(
                sides, spec.flag("local"), (key, result) -> emit(context, key, result))) {
      ShardFiles.read(conf, new Path(folder, name), reader::accept);
    }
  }

  private static Storage storage(Configuration conf, JsonObject spec, String defaultKey) {
    Map<String, String> settings = new HashMap<>();
    conf.forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    String defaultFilesystem = spec.text(defaultKey);
    settings.put("fs.defaultFS", defaultFilesystem.equals("/") ? "file:///" : defaultFilesystem);
    return new Storage(StoreSettings.NONE.with(settings), Mapping.fromJson(spec.objects("mounts")));
  }

  private static void emit(Context context, String key, JsonObject result) {
    try {
      context.write(new Text(key), new BytesWritable(Json.bytes(result)));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("Cannot write the job's output", e);
    }
  }
}
