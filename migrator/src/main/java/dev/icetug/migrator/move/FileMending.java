package dev.icetug.migrator.move;

import dev.icetug.copy.CopyProof;
import dev.icetug.copy.OwnFiles;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.migrator.proof.Damage;
import dev.icetug.migrator.proof.MendedFiles;
import dev.icetug.migrator.proof.OwnCopy;
import dev.icetug.migrator.target.TargetState;
import java.util.Optional;

/** Decides which differing files one copy may mend, and notes what it has mended. */
final class FileMending implements OwnFiles {
  private final OwnCopy copy;
  private final TargetState target;
  private final CopyProof proof;

  private final Optional<Damage> damage;
  private final MendedFiles mended = new MendedFiles();

  FileMending(OwnCopy copy, TargetState target, CopyProof proof, Optional<Damage> damage) {
    this.copy = copy;
    this.target = target;
    this.proof = proof;

    this.damage = damage.filter(Damage::wasFound);
  }

  @Override
  public boolean mayMend(PlannedFile file) {
    boolean followsSource =
        switch (target.kind()) {
          case EMPTY, BEHIND, CURRENT -> true;
          default -> false;
        };
    return followsSource && !mayBeCommit(file) && copy.mayBeMended() && wasPutThere(file);
  }

  /** A Hadoop table's next version has the same name, whoever writes it. */
  private boolean mayBeCommit(PlannedFile file) {
    String name = Locations.name(file.target());
    return file.kind().publishes()
        && MetadataFiles.numbering(name) != MetadataFiles.Numbering.CATALOG
        && (target.kind() == TargetState.Kind.EMPTY
            || MetadataFiles.version(name) > MetadataFiles.version(Locations.name(target.file())));
  }

  /**
   * A rewritten file that was adopted has no record, but a check finds it in a published version.
   */
  private boolean wasPutThere(PlannedFile file) {
    return proof.provenContent(file.target()).isPresent()
        || copy.hasPublished(file.target())
        || (file.kind().isRewritten()
            && copy.wasPublished()
            && damage.filter(found -> found.files().contains(file.target())).isPresent());
  }

  @Override
  public void written(PlannedFile file, boolean replaced) {
    if (replaced ? mayMend(file) : damage.isPresent() && wasPutThere(file)) {
      mended.add(file.target(), replaced);
    }
  }

  MendedFiles mended() {
    return mended;
  }
}
