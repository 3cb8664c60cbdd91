package dev.icetug.upgrader.downgrade;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Parallel;
import dev.icetug.core.Shell;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.rows.ScanPlan;
import dev.icetug.verifier.rows.ScanTask;
import dev.icetug.verifier.table.LiveTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A branch, a tag or a staged write, its snapshot, and the schema that engines read it with. */
public record Head(Kind kind, String ref, TableDocument.Snapshot snapshot, long schemaId) {
  /** What points to the snapshot. */
  public enum Kind {
    MAIN,
    BRANCH,
    TAG,
    STAGED_WRITE
  }

  /** Those of the branches and tags. */
  public static List<Head> allOf(TableDocument table) {
    Set<String> refs = new TreeSet<>(table.refs().keySet());
    refs.add("main");
    List<Head> heads = new ArrayList<>();
    for (String ref : refs) {
      TableDocument.Snapshot snapshot = table.snapshots().get(table.headOf(ref));
      if (snapshot != null) {
        boolean isTag =
            table
                .refs()
                .getOrDefault(ref, new JsonObject())
                .findText("type")
                .equals(Optional.of("tag"));
        Optional<Long> own =
            snapshot
                .fields()
                .findNumber("schema-id")
                .filter(id -> isTag && table.schemas().containsKey(id));
        Kind kind = ref.equals("main") ? Kind.MAIN : isTag ? Kind.TAG : Kind.BRANCH;
        heads.add(new Head(kind, ref, snapshot, own.orElse(table.currentSchemaId())));
      }
    }
    return heads;
  }

  public String describe() {
    return switch (kind) {
      case MAIN -> "main";
      case BRANCH -> "the branch " + ref;
      case TAG -> "the tag " + ref;
      case STAGED_WRITE -> "the staged write " + ref;
    };
  }

  /** How to get rid of it, as a clause that starts in lower case. Main has no such way. */
  public String howToDrop() {
    return kind == Kind.STAGED_WRITE
        ? "leave out %s with --give-up %s".formatted(describe(), Shell.quote(ref))
        : "drop %s with ALTER TABLE ... DROP %s `%s`"
            .formatted(describe(), kind, ref.replace("`", "``"));
  }

  /** Adds to a refusal how to drop those of the heads that are not main. */
  static IcetugException blame(Collection<Head> heads, IcetugException failure) {
    String ways =
        heads.stream()
            .filter(head -> head.kind() != Kind.MAIN)
            .map(Head::howToDrop)
            .distinct()
            .collect(Collectors.joining(", and "));
    return ways.isEmpty() || failure.code().category() != ErrorCode.Category.REFUSED
        ? failure
        : failure.withFurtherStep("To go on without what is in the way, %s.".formatted(ways));
  }

  /** Reads something of this head. A refusal then says how to drop it. */
  <T> T reading(Supplier<T> read) {
    try {
      return read.get();
    } catch (IcetugException e) {
      throw blame(List.of(this), e);
    }
  }

  long sequenceNumber() {
    return snapshot.fields().findNumber("sequence-number").orElse(0L);
  }

  /** Runs the action on each data file, as it is read with its deletes. */
  void scan(LiveTable table, Parallel parallel, Consumer<ScanTask> action) {
    TableDocument.Snapshot own =
        Objects.requireNonNull(table.document().snapshots().get(snapshot.id()));
    new ScanPlan(table, own, table.pathKey(), schemaId).forEach(parallel, action);
  }
}
