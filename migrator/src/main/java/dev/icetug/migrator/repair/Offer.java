package dev.icetug.migrator.repair;

import dev.icetug.core.Shell;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.table.PlainCopy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;

/** Tells the user of a version that can be repaired: what it would lose, and the command for it. */
record Offer(Storage storage, WholeVersions.Found version) {
  private static final int SHOWN = 5;
  private static final Set<String> SELECTING =
      Set.of("-l", "--table-location", "--warehouse", "--include", "--exclude");

  /**
   * One line, which ends with the command.
   *
   * @param command the one that failed
   * @param name the table's name, where the command does not give it and a catalog needs it
   */
  String describe(List<String> command, Optional<TableIdentifier> name) {
    String file = version.file();
    Optional<TableDocument> table = WholeVersions.readTable(storage, file);
    String written =
        table
            .map(found -> ", written at " + Instant.ofEpochMilli(found.lastUpdatedMillis()))
            .orElse("");
    String what =
        version.currentOnly() ? "version whose current snapshot is whole" : "whole version";
    return "The newest %s is %s%s. Taking it would lose %s.%s To take it, run: %s"
        .formatted(
            what,
            Locations.name(file),
            written,
            String.join("; ", losses(table)),
            folderNote(),
            commandLine(command, name));
  }

  private List<String> losses(Optional<TableDocument> table) {
    List<String> losses = new ArrayList<>();
    List<String> later = version.passedOver();
    if (!later.isEmpty()) {
      losses.add(
          "whatever was committed in " + shortList(later.stream().map(Locations::name).toList()));
    }
    Optional<TableDocument> newest =
        later.stream()
            .map(file -> WholeVersions.readTable(storage, file))
            .filter(Optional::isPresent)
            .findFirst()
            .flatMap(found -> found);
    if (table.isPresent() && newest.isPresent()) {
      List<String> snapshots =
          newest.get().snapshots().values().stream()
              .filter(snapshot -> !table.get().snapshots().containsKey(snapshot.id()))
              .map(Offer::describe)
              .toList();
      if (!snapshots.isEmpty()) {
        losses.add("that includes " + shortList(snapshots));
      }
    }
    if (version.currentOnly()) {
      losses.add("every other snapshot, with the branches and tags that point to one");
    }
    return losses;
  }

  private static String describe(TableDocument.Snapshot snapshot) {
    Map<String, ?> summary = snapshot.fields().object("summary").values();
    String added =
        summary.containsKey("added-records") ? ", rows added: " + summary.get("added-records") : "";
    return "snapshot %d (%s%s)"
        .formatted(
            snapshot.id(), Objects.toString(summary.get("operation"), "unknown operation"), added);
  }

  private static String shortList(List<String> items) {
    String shown = items.stream().limit(SHOWN).collect(Collectors.joining(", "));
    return items.size() > SHOWN ? "%s and %d more".formatted(shown, items.size() - SHOWN) : shown;
  }

  /** A table in its own place may be live, so a repair never adds a version to it. */
  private String folderNote() {
    boolean opensByFolder =
        MetadataFiles.numbering(Locations.name(version.file())) == MetadataFiles.Numbering.HADOOP;
    return opensByFolder && PlainCopy.findByPlace(storage, version.file()).isEmpty()
        ? " Readers of the folder take its highest version, so first move the later metadata files"
            + " out of the folder."
        : "";
  }

  /** The failed command as a real run, with this version in the place of its selection. */
  private String commandLine(List<String> command, Optional<TableIdentifier> name) {
    List<String> words = new ArrayList<>(List.of("icetug", "repair", "-l", version.file()));
    List<String> options =
        command.stream().dropWhile(word -> !word.equals("repair")).skip(1).toList();
    boolean isSelection = false;
    for (String word : options) {
      boolean attached = SELECTING.contains(word.replaceFirst("=.*", "")) || word.startsWith("-l");
      if (!isSelection && !attached && !word.equals("--dry-run")) {
        words.add(word);
      }
      isSelection = SELECTING.contains(word);
    }
    name.ifPresent(table -> words.addAll(List.of("--table", TableNames.quoted(table))));
    if (version.currentOnly()) {
      words.add("--current-snapshot-only");
    }
    return words.stream().map(Shell::quote).collect(Collectors.joining(" "));
  }
}
