package dev.icetug.cli;

import dev.icetug.core.text.Variables;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;

/**
 * Decides which of a job file's keys about engines apply to a command. One file serves commands
 * whose engines differ, and its {@code maps}, {@code queue} and {@code bandwidth} go with the
 * engine that it names.
 */
final class JobEngines {
  private static final String DISTCP = "distcp";
  private static final String MAPREDUCE = "mapreduce";

  private final JobFile job;
  private final Variables variables;
  private final CommandLine.ParseResult parsed;

  JobEngines(JobFile job, CommandLine.ParseResult parsed, Variables variables) {
    this.variables = variables;
    this.job = job;
    this.parsed = parsed;
  }

  Set<String> excludedKeys() {
    Set<String> keys = new HashSet<>();
    if (inFile("engine", isVerify() ? DISTCP : MAPREDUCE)) {
      keys.add("engine");
    }
    if (!startsJob() && (namesJob() || isTyped("engine", "local"))) {
      keys.addAll(List.of("maps", "queue"));
    }
    // It is then meant for each map, and is no limit for the whole run.
    if (inFile("engine", DISTCP) && !isChosen("engine", DISTCP)) {
      keys.add("bandwidth");
    }
    return keys;
  }

  private boolean isVerify() {
    return parsed.commandSpec().name().equals("verify");
  }

  private boolean startsJob() {
    return isChosen("engine", isVerify() ? MAPREDUCE : DISTCP)
        || isChosen("verify-engine", MAPREDUCE);
  }

  private boolean namesJob() {
    return inFile("engine", DISTCP)
        || inFile("engine", MAPREDUCE)
        || inFile("verify-engine", MAPREDUCE);
  }

  private boolean isChosen(String key, String value) {
    if (!parsed.commandSpec().optionsMap().containsKey("--" + key)) {
      return false;
    }
    return parsed.hasMatchedOption("--" + key) ? isTyped(key, value) : inFile(key, value);
  }

  private boolean isTyped(String key, String value) {
    return value.equalsIgnoreCase(
        String.valueOf(parsed.<Object>matchedOptionValue("--" + key, "")));
  }

  private boolean inFile(String key, String value) {
    return job.entries().stream()
        .filter(entry -> entry.key().equals(key))
        .flatMap(entry -> entry.values().stream())
        .anyMatch(written -> value.equalsIgnoreCase(variables.expandKnown(written).strip()));
  }
}
