package dev.icetug.cli;

import picocli.CommandLine.Option;

/** The options of the commands that copy files. */
final class CopyingOptions {
  @Option(
      names = "--overwrite",
      order = 30,
      description = "Replace files that differ at the target, after saving their bytes.")
  boolean overwrite;

  @Option(
      names = "--trust-sizes",
      order = 31,
      description = "Adopt data files that are already at the target by their length alone.")
  boolean trustSizes;
}
