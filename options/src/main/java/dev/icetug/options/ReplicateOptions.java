package dev.icetug.options;

import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.verifier.options.VerifyOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code replicate}. */
public final class ReplicateOptions implements CommandOptions<ReplicateRequest> {

  @Mixin private MoveOptions move = new MoveOptions();
  @Mixin private ViewOptions views = new ViewOptions();
  @Mixin private DormantDeletesOption dormantDeletes = new DormantDeletesOption();
  @Mixin private GiveUpOption giveUp = new GiveUpOption();
  @Mixin private ReplaceEntryOption replaceEntry = new ReplaceEntryOption();

  @Option(
      names = "--verify",
      paramLabel = "LEVEL",
      order = 20,
      description = "structure, bytes (the default) or rows.")
  @JobKey(names = {"verify", "level"})
  private VerifyOptions.Level level = VerifyOptions.Level.BYTES;

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      order = 23,
      converter = DurationConverter.class,
      description = "The time between the starts of two rounds. Default: 30s.")
  private Duration every = ReplicateRequest.DEFAULT_EVERY;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      order = 24,
      description = "End after this many rounds, once their work is done.")
  private @Nullable Long rounds;

  @Option(
      names = "--prune-after",
      paramLabel = "DURATION",
      order = 25,
      converter = DurationConverter.class,
      description = "Also do what prune --apply does, with this as --older-than.")
  @JobKey(names = {"prune-after", "older-than"})
  private @Nullable Duration pruneAfter;

  @Option(
      names = "--scrub-every",
      paramLabel = "DURATION",
      order = 25,
      converter = DurationConverter.class,
      description = "Read every file of each replica again within this time. Default: 30d.")
  private Duration scrubEvery = ReplicateRequest.DEFAULT_SCRUB_EVERY;

  @Option(
      names = "--trust-sizes",
      order = 26,
      description = "Adopt data files that are already at the target by their length alone.")
  private boolean trustSizes;

  @Option(
      names = "--propagate-drops",
      order = 58,
      description =
          "Drop the target's entry, never its files, when the source drops a table. It implies"
              + " --replace-recreated.")
  private boolean propagateDrops;

  @Option(
      names = "--replace-recreated",
      order = 59,
      description =
          "Accept a table that was dropped and created again. The old entry is kept under another"
              + " name.")
  private boolean replaceRecreated;

  @Mixin private BandwidthOption bandwidth = new BandwidthOption();
  @Mixin private PreserveOption preserve = new PreserveOption();

  @Option(
      names = "--assume-unrelated",
      paramLabel = "NAME",
      order = 25,
      description =
          "For pruning: a table at the target that cannot be read, and that cites no file of"
              + " another.")
  private List<String> assumedUnrelated = new ArrayList<>();

  @Mixin private WritingOptions shared = new WritingOptions();

  @Override
  public String command() {
    return "replicate";
  }

  @Override
  public ReplicateRequest request(Inputs inputs) {
    CatalogPair catalogs = move.selecting.defineCatalogs(shared, inputs);
    MoveSettings each =
        move.settings(
                inputs,
                catalogs,
                shared.required(preserve),
                dormantDeletes,
                views.choices(shared, inputs))
            .givenUp(giveUp.names())
            .replaceEntry(replaceEntry.isGiven())
            .level(level)
            .bandwidth(bandwidth.inProcess())
            .trustSizes(trustSizes)
            .replaceRecreated(replaceRecreated)
            .build();
    return ReplicateRequest.builder(move.query(), each)
        .catalogs(catalogs)
        .every(every)
        .rounds(Optional.ofNullable(rounds))
        .propagateDrops(propagateDrops)
        .pruneAfter(Optional.ofNullable(pruneAfter))
        .scrubEvery(scrubEvery)
        .assumedUnrelated(assumedUnrelated)
        .build();
  }

  @Override
  public IdleOptions idleOptions() {
    return move.selecting
        .idleOptions()
        .unless(move.selecting.catalogs.target != null, "--target-catalog", "--replace-entry")
        .unless(pruneAfter != null, "--prune-after", "--assume-unrelated");
  }

  @Override
  public SharedOptions shared() {
    return shared;
  }

  @Override
  public Set<Activity> activities() {

    Set<Activity> activities = EnumSet.of(Activity.SELECTING, Activity.CHANGING, Activity.MOVING);
    if (pruneAfter != null) {
      activities.add(Activity.PRUNING);
    }
    if (level == VerifyOptions.Level.ROWS) {
      activities.add(Activity.READING_ROWS);
    }
    return activities;
  }
}
