package dev.icetug.cli;

import dev.icetug.copy.DistCpEngine;
import dev.icetug.core.IcetugException;
import java.util.Optional;
import picocli.CommandLine.Mixin;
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

  @Mixin PreserveOption preserve = new PreserveOption();

  enum Engine {
    LOCAL,
    DISTCP
  }

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      order = 32,
      description = "local (the default), or distcp to copy data files in a Hadoop job.")
  private Engine engine = Engine.LOCAL;

  @Mixin private JobFlags job = new JobFlags();

  @Option(
      names = "--bandwidth",
      paramLabel = "MB",
      order = 35,
      description = "For DistCp: megabytes a second for each map.")
  private float bandwidth;

  Optional<DistCpEngine> engine() {
    if (bandwidth < 0 || (bandwidth > 0 && engine == Engine.LOCAL)) {
      throw IcetugException.usage(
          "--bandwidth takes a positive number, and needs --engine distcp.");
    }
    return job.options(engine == Engine.DISTCP, "distcp")
        .map(options -> new DistCpEngine(options, bandwidth));
  }
}
