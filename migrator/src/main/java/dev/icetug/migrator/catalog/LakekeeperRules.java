package dev.icetug.migrator.catalog;

import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.slf4j.LoggerFactory;

/** Lakekeeper, which keeps every table in a folder of its own inside the warehouse. */
record LakekeeperRules(RESTCatalog catalog) implements CatalogRules {
  private static final String ADVICE =
      "Choose a target inside the warehouse's folder, with its scheme, which for S3 is s3:// unless"
          + " the warehouse has allow-alternative-protocols.";

  /**
   * It does not name itself, but no other server gives a UUID as the prefix and its own address
   * too.
   */
  static boolean recognises(RestConfig config) {
    return config.get("prefix").matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")
        && config.overridesUri();
  }

  @Override
  public Optional<Objection> checkTable(Candidate table) {
    if (table.writePaths().isEmpty()) {
      return Optional.empty();
    }
    return CatalogRules.objection(
        "Lakekeeper refuses a table with " + String.join(" or ", table.writePaths().keySet()),
        "Unset that on the source table, and run the command again.");
  }

  @Override
  public Optional<Objection> checkPlaceByDefault(Candidate table) {
    if (!table.location().matches("s3[an]:.*")) {
      return Optional.empty();
    }
    return CatalogRules.objection(
        "Lakekeeper refuses the scheme of %s by default".formatted(table.location()),
        ADVICE + " If it has, create the namespace first, so that the server can be asked.");
  }

  @Override
  public boolean canBeAsked() {
    return true;
  }

  /**
   * A staged table would hold the location. So the question is a registration of a file that does
   * not exist, whose place Lakekeeper checks before it reads it.
   */
  @Override
  public Optional<Objection> askAboutPlace(Candidate table) {
    if (catalog.tableExists(table.name())) {
      TableMetadata holder =
          CatalogOperations.operations(catalog.loadTable(table.name())).current();
      if (holder.location().equals(table.location()) && !table.uuid().equals(holder.uuid())) {
        return CatalogRules.objection(
            "Lakekeeper allows one table in a folder, and the one that has this name lies in "
                + table.location(),
            "Add a --map that gives the table a folder of its own.");
      }
    }
    String absent =
        Locations.join(
            Locations.parent(table.metadataFile()), UUID.randomUUID() + ".metadata.json");
    try {
      catalog.registerTable(TableIdentifier.of(table.name().namespace(), "icetug_probe"), absent);
    } catch (ForbiddenException e) {
      return CatalogRules.objection(IcetugException.reason(e), "Grant create on the namespace.");
    } catch (RuntimeException e) {
      if (e instanceof BadRequestException && IcetugException.reason(e).contains("sublocation")) {
        return CatalogRules.objection(
            IcetugException.reason(e).replace(absent, table.location()), ADVICE);
      }
      LoggerFactory.getLogger(LakekeeperRules.class)
          .debug("The place of {} is accepted", absent, e);
    }
    return Optional.empty();
  }
}
