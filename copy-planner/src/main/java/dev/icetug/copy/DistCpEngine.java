package dev.icetug.copy;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.job.ClusterJob;
import dev.icetug.core.job.JobOptions;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.hadoop.HadoopSettings;
import dev.icetug.core.storage.hadoop.StoreSettings;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Copies with Hadoop's DistCp: on YARN when the settings name a cluster, and else in this process.
 */
public final class DistCpEngine {
  /** One file, by its full addresses. */
  record Item(String source, String target, long length) {}

  private final JobOptions options;
  private final float bandwidth;
  private final Map<String, String> jobSettings;
  private final Map<StoreSettings, Boolean> runsLocally = new ConcurrentHashMap<>();

  /** The bandwidth is in megabytes a second for each map; zero leaves DistCp's default. */
  public DistCpEngine(JobOptions options, float bandwidth) {
    this(options, bandwidth, Map.of());
  }

  private DistCpEngine(JobOptions options, float bandwidth, Map<String, String> jobSettings) {
    this.options = options;
    this.bandwidth = bandwidth;
    this.jobSettings = jobSettings;
  }

  /** Files that are to get their sources' modes after the job are private until then. */
  DistCpEngine preserving(Set<Attribute> attributes) {
    return attributes.contains(Attribute.MODE)
        ? new DistCpEngine(options, bandwidth, Map.of("fs.permissions.umask-mode", "077"))
        : this;
  }

  JobOptions options() {
    return options;
  }

  float bandwidth() {
    return bandwidth;
  }

  Map<String, String> jobSettings() {
    return jobSettings;
  }

  /** A cluster's nodes cannot see this machine's disk, and Hadoop's paths drop doubled slashes. */
  boolean canCopy(StoragePair sides, Transfer file, Optional<Preserver> preserver) {
    if (preserver.isPresent() && !preserver.get().suitsDistCp(file)) {
      return false;
    }
    boolean onThisDisk =
        sides.source().isLocal(file.source()) || sides.target().isLocal(file.target());
    boolean plainNames =
        Stream.of(sides.source().address(file.source()), sides.target().address(file.target()))
            .noneMatch(address -> Locations.path(address).contains("//"));
    return plainNames
        && (!onThisDisk
            || Stream.of(sides.source().settings(), sides.target().settings())
                .allMatch(
                    settings ->
                        runsLocally.computeIfAbsent(
                            settings,
                            unused -> ClusterJob.isLocal(HadoopSettings.load(settings)))));
  }

  /**
   * Copies files to one filesystem in one job. A failure is returned, since some may have arrived.
   */
  Optional<IcetugException> copy(StoragePair sides, Iterable<Item> items, RunContext context) {
    try {
      ListedDistCp.run(sides, items, this, context);
      return Optional.empty();
    } catch (IcetugException e) {
      return Optional.of(e);
    }
  }
}
