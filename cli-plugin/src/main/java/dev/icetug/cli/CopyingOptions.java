package dev.icetug.cli;

import dev.icetug.copy.Bandwidth;
import dev.icetug.copy.DistCpEngine;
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

  @Mixin JobFlags job = new JobFlags();

  @Mixin private BandwidthOption bandwidth = new BandwidthOption();

  boolean usesDistCp() {
    return engine == Engine.DISTCP;
  }

  Optional<DistCpEngine> distCp() {
    return usesDistCp()
        ? Optional.of(new DistCpEngine(job.options(), bandwidth.megabytes()))
        : Optional.empty();
  }

  Bandwidth bandwidthInProcess() {
    return usesDistCp() ? Bandwidth.UNLIMITED : bandwidth.forWholeRun();
  }
}
