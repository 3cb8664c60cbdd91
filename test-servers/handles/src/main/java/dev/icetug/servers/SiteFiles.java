package dev.icetug.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Writes settings as a folder that can serve as {@code HADOOP_CONF_DIR}. */
public final class SiteFiles {
  private SiteFiles() {}

  /** Each key goes where an administrator would put it, so a client must load all the files. */
  public static Path write(Path folder, Map<String, String> settings) throws IOException {
    Map<String, StringBuilder> files = new TreeMap<>();
    new TreeMap<>(settings)
        .forEach(
            (key, value) ->
                files
                    .computeIfAbsent(fileOf(key), name -> new StringBuilder())
                    .append(
                        "  <property><name>%s</name><value>%s</value></property>\n"
                            .formatted(escape(key), escape(value))));
    Files.createDirectories(folder);
    for (Map.Entry<String, StringBuilder> file : files.entrySet()) {
      Files.writeString(
          folder.resolve(file.getKey()),
          "<configuration>\n" + file.getValue() + "</configuration>\n");
    }
    return folder.toAbsolutePath();
  }

  private static String fileOf(String key) {
    if (key.startsWith("yarn.app.mapreduce.")) {
      return "mapred-site.xml";
    }
    return switch (key.split("\\.", 2)[0]) {
      case "dfs" -> "hdfs-site.xml";
      case "yarn" -> "yarn-site.xml";
      case "mapreduce" -> "mapred-site.xml";
      case "ozone", "hdds" -> "ozone-site.xml";
      default -> "core-site.xml";
    };
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
