package dev.icetug.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The option of the commands that take a job file. {@link JobArguments} has read the file before a
 * command runs.
 */
final class JobOption {
  static final String NAME = "--job";

  @Option(
      names = NAME,
      paramLabel = "FILE",
      order = 0,
      description = "Take options from this YAML file, by their long names. The command line wins.")
  @Nullable String file;
}
