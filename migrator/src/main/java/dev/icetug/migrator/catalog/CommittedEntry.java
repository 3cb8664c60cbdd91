package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.hadoop.TimeLimit;
import dev.icetug.migrator.catalog.commit.CommitPlan;
import dev.icetug.migrator.catalog.commit.Forgetting;
import dev.icetug.migrator.catalog.commit.Serving;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A table's entry in a REST catalog. It moves by commit, so that its name never vanishes and its
 * id, owner, grants and tags stay. It is replaced only where no commit will do, and the user
 * agrees.
 */
final class CommittedEntry {
  private final TableCatalog catalog;
  private final RestOperations rest;
  private final TableIdentifier name;
  private final boolean mayReplace;

  CommittedEntry(
      TableCatalog catalog, RestOperations rest, TableIdentifier name, boolean mayReplace) {
    this.catalog = catalog;
    this.rest = rest;
    this.name = name;
    this.mayReplace = mayReplace;
  }

  /** Returns false if the entry no longer has that pointer, or was committed to meanwhile. */
  boolean advance(String pointer, TableMetadata wanted, Warnings warnings) {
    Optional<TableMetadata> served = load();
    if (served.isEmpty() || !pointer.equals(served.get().metadataFileLocation())) {
      return false;
    }
    RestCommits.Outcome outcome = commit(served, wanted, warnings);
    if (outcome instanceof RestCommits.Outcome.Refused refused) {
      return replace(refused.served().orElseThrow(), wanted, refused.reason(), warnings);
    }
    return outcome instanceof RestCommits.Outcome.Arrived;
  }

  /** Sends what is left of a {@link Forgetting}, whatever writers have committed since it began. */
  void finishForgetting(TableMetadata wanted) {
    TableMetadata served = load().orElse(null);
    if (served != null && Forgetting.isUnfinished(served, wanted)) {
      catalog.callToChange(
          "commit to " + name,
          () -> {
            rest.commitsTo(name).sendUnconditionally(served.uuid(), Forgetting.lastCommits(wanted));
            return true;
          });
    }
  }

  /** For a server that cannot register. */
  void create(TableMetadata wanted, Warnings warnings) {
    RestCommits.Outcome outcome = commit(Optional.empty(), wanted, warnings);
    if (outcome instanceof RestCommits.Outcome.Refused refused) {
      throw cannotCreate(refused.reason());
    }
    if (outcome instanceof RestCommits.Outcome.LostRace) {
      throw new IcetugException(
          ErrorCode.POINTER_MOVED,
          name.toString(),
          "Somebody else created or changed %s in the catalog %s while icetug created it."
              .formatted(name, catalog.name()),
          "Stop the writers of the target, and run the command again.");
    }
  }

  private RestCommits.Outcome commit(
      Optional<TableMetadata> served, TableMetadata wanted, Warnings warnings) {
    CommitPlan plan = serving().plan(served, wanted);
    if (plan instanceof CommitPlan.Impossible impossible) {
      return new RestCommits.Outcome.Refused(served, impossible.reason());
    }
    CommitPlan.Commits chain = (CommitPlan.Commits) plan;
    RestCommits.Outcome outcome = send(served, chain, wanted);
    if (outcome instanceof RestCommits.Outcome.Refused refused) {
      return new RestCommits.Outcome.Refused(
          refused.served(), "the server refused the commit (%s)".formatted(refused.reason()));
    }
    if (outcome instanceof RestCommits.Outcome.Arrived) {
      warnOfTimes(chain.misdated(), warnings);
    }
    return outcome;
  }

  private RestCommits.Outcome send(
      Optional<TableMetadata> served, CommitPlan.Commits chain, TableMetadata wanted) {
    try {
      return catalog.callToChange(
          "commit to " + name, () -> rest.commitsTo(name).send(served, chain.commits(), wanted));
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.CATALOG_FAILURE || TimeLimit.ranOut(e)) {
        throw e;
      }
      throw e.withFurtherStep(
          "The server writes a metadata file for each commit, so it must be able to write in %s."
              .formatted(wanted.location()));
    }
  }

  private void warnOfTimes(List<HistoryEntry> misdated, Warnings warnings) {
    if (misdated.isEmpty()) {
      return;
    }
    HistoryEntry first = misdated.get(0);
    warnings.add(
        Warnings.Code.HISTORY_NOT_SERVED,
        name.toString(),
        "At the source, %s was set to the snapshot %d at %s, and no commit can carry the time of such a change%s. Through the catalog %s, time travel by timestamp to around then may find the snapshot before or after. Time travel by snapshot id is exact."
            .formatted(
                name,
                first.snapshotId(),
                Instant.ofEpochMilli(first.timestampMillis()),
                misdated.size() > 1 ? " or of %d later ones".formatted(misdated.size() - 1) : "",
                catalog.name()));
  }

  /** Refuses, without any write, what {@link #advance} or {@link #create} would refuse. */
  void requireReachable(TableMetadata wanted) {
    Optional<TableMetadata> served = load();
    if (served.isEmpty() && rest.canRegister()) {
      return;
    }
    if (serving().plan(served, wanted) instanceof CommitPlan.Impossible impossible) {
      refuse(served, wanted.location(), impossible.reason());
    }
  }

  /** Like {@link #requireReachable}, for the copy that is to be made of a source. */
  void requireCopyReachable(Supplier<TableMetadata> source, String targetLocation) {
    Optional<TableMetadata> served = load();
    if (served.isEmpty() && rest.canRegister()) {
      return;
    }
    TableMetadata table = source.get();
    if (served.isEmpty() || Objects.equals(served.get().uuid(), table.uuid())) {
      serving()
          .obstacleBeforeCopy(served, table, targetLocation)
          .ifPresent(reason -> refuse(served, targetLocation, reason));
    }
  }

  /** Like {@link #requireReachable}, for a table that is to be written in an older format. */
  void requireFormatReachable(int format, String targetLocation) {
    Optional<TableMetadata> served = load();
    if (served.isPresent()) {
      Serving.obstacleToFormat(served.get(), format)
          .ifPresent(reason -> refuse(served, targetLocation, reason));
    }
  }

  private void refuse(Optional<TableMetadata> served, String location, String reason) {
    if (served.isEmpty()) {
      throw cannotCreate(reason);
    }
    requireReplaceable(served.get(), location, reason);
  }

  private boolean replace(
      TableMetadata served, TableMetadata wanted, String reason, Warnings warnings) {
    requireReplaceable(served, wanted.location(), reason);
    CatalogEntry entry = new CatalogEntry(name, served.metadataFileLocation(), Map.of());
    if (!catalog.advance(entry, wanted.metadataFileLocation())) {
      return false;
    }
    warnings.add(
        Warnings.Code.ENTRY_REPLACED,
        name.toString(),
        "The entry of %s in the catalog %s was replaced, because %s. Check its owner, grants and tags, which some servers do not keep."
            .formatted(name, catalog.name(), reason));
    return true;
  }

  private void requireReplaceable(TableMetadata served, String location, String reason) {
    if (!rest.canRegister()) {
      throw cannotMove(
          reason + ", and its server cannot register a table in the entry's place",
          "Choose another catalog for this table.");
    }
    if (!rest.rules().allowsSecondEntryOnFolder() && served.location().equals(location)) {
      throw cannotMove(
          reason
              + ", and a new entry would give the folder a second owner, for which the server's"
              + " garbage collector deletes the files of the first",
          "Drop the entry, and move the table to a new folder with another --map.");
    }
    new Acceptance(catalog)
        .requireFolder(
            name,
            Objects.requireNonNullElse(served.uuid(), ""),
            location,
            Locations.join(location, "metadata"));
    if (!mayReplace) {
      throw cannotMove(
          reason,
          "Add --replace-entry to replace the entry. Its name then vanishes for a moment, and some"
              + " servers lose its owner, grants and tags.");
    }
  }

  private IcetugException cannotMove(String reason, String nextStep) {
    return new IcetugException(
        ErrorCode.CATALOG_REFUSES,
        name.toString(),
        "The entry of %s in the catalog %s cannot be moved by a commit: %s."
            .formatted(name, catalog.name(), reason),
        nextStep);
  }

  private IcetugException cannotCreate(String reason) {
    return new IcetugException(
        ErrorCode.CATALOG_REFUSES,
        name.toString(),
        "The catalog %s cannot register a table, and %s cannot be created in it by commits: %s."
            .formatted(catalog.name(), name, reason),
        "Choose another catalog for this table.");
  }

  private Optional<TableMetadata> load() {
    return catalog.call("load " + name, () -> rest.commitsTo(name).load());
  }

  private Serving serving() {
    return catalog.call("look at its settings", rest::serving);
  }
}
