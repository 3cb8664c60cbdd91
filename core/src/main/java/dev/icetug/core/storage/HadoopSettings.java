package dev.icetug.core.storage;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Builds Hadoop's configuration from {@link StoreSettings}. */
public final class HadoopSettings {
  /** Used where the user sets nothing. Composite CRCs compare across block sizes and stores. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "dfs.checksum.combine.mode", "COMPOSITE_CRC",
          "ipc.client.connect.max.retries", "3",
          "ipc.client.connect.max.retries.on.timeouts", "3");

  private HadoopSettings() {}

  public static Configuration load(StoreSettings settings) {
    Configuration conf = new Configuration();
    for (Path file : settings.allFiles()) {
      try {
        conf.addResource(new ByteArrayInputStream(Files.readAllBytes(file)), file.toString());
        conf.size();
      } catch (IOException | RuntimeException e) {
        throw new IcetugException(
            ErrorCode.BAD_INPUT_FILE,
            "Cannot read the Hadoop settings in %s: %s. Correct the file or its path."
                .formatted(file, IcetugException.reason(e)),
            e);
      }
    }
    DEFAULTS.forEach(
        (key, value) -> {
          if (!isSetByUser(conf, key)) {
            conf.set(key, value);
          }
        });
    settings.values().forEach(conf::set);
    return conf;
  }

  private static boolean isSetByUser(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return sources != null && !sources[sources.length - 1].endsWith("-default.xml");
  }
}
