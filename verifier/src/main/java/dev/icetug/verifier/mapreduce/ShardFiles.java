package dev.icetug.verifier.mapreduce;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.SequenceFile;
import org.jspecify.annotations.Nullable;

/** Writes each shard into a file of the job's folder, and reads one back. */
final class ShardFiles implements JobInput.Shards, AutoCloseable {
  interface Visitor {
    void accept(int kind, byte[] content) throws IOException;
  }

  private final Configuration conf;
  private final Path folder;
  private final List<String> names = new ArrayList<>();
  private SequenceFile.@Nullable Writer writer;

  ShardFiles(Configuration conf, Path folder) {
    this.conf = conf;
    this.folder = folder;
  }

  @Override
  public void startNext() throws IOException {
    close();
    String name = "shard-" + names.size();
    names.add(name);
    writer =
        SequenceFile.createWriter(
            conf,
            SequenceFile.Writer.file(new Path(folder, name)),
            SequenceFile.Writer.keyClass(IntWritable.class),
            SequenceFile.Writer.valueClass(BytesWritable.class),
            SequenceFile.Writer.compression(SequenceFile.CompressionType.NONE));
  }

  @Override
  public void append(int kind, byte[] content) throws IOException {
    requireNonNull(writer).append(new IntWritable(kind), new BytesWritable(content));
  }

  List<String> names() {
    return names;
  }

  static void read(Configuration conf, Path file, Visitor visitor) throws IOException {
    IntWritable kind = new IntWritable();
    BytesWritable content = new BytesWritable();
    try (SequenceFile.Reader reader =
        new SequenceFile.Reader(conf, SequenceFile.Reader.file(file))) {
      while (reader.next(kind, content)) {
        visitor.accept(kind.get(), content.copyBytes());
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (writer != null) {
      writer.close();
      writer = null;
    }
  }
}
