package dev.icetug.migrator.select;

import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MappingSpec;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Which tables a command is for, as the user said it.
 *
 * @param location one table's metadata file or folder
 * @param names tables of the source catalog; with a location, its name in the target catalog
 * @param listFile a list of locations or names
 * @param warehouse a folder to search
 * @param included globs, of which a table must match one if there are any
 * @param passedOver folders that a search of the warehouse must not enter
 */
public record TableQuery(
    Optional<String> location,
    List<TableIdentifier> names,
    Optional<String> listFile,
    Optional<String> warehouse,
    List<Namespace> namespaces,
    List<String> included,
    List<String> excluded,
    List<String> passedOver,
    boolean withoutViews) {

  public static TableQuery at(String location) {
    return builder().location(location).build();
  }

  /** A warehouse is the source prefix unless another is given. */
  public MappingSpec withDefaultPrefix(MappingSpec given, Storage source) {
    if (warehouse.isPresent() && given.source().isEmpty() && given.target().isPresent()) {
      return new MappingSpec(
          Optional.of(source.absolute(warehouse.get())), given.target(), given.more());
    }
    return given;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts from every table of the source catalog. */
  public static final class Builder {
    private Optional<String> location = Optional.empty();
    private List<TableIdentifier> names = List.of();
    private Optional<String> listFile = Optional.empty();
    private Optional<String> warehouse = Optional.empty();
    private List<Namespace> namespaces = List.of();
    private List<String> included = List.of();
    private List<String> excluded = List.of();
    private List<String> passedOver = List.of();
    private boolean withoutViews;

    private Builder() {}

    public Builder location(@Nullable String value) {
      location = Optional.ofNullable(value);
      return this;
    }

    public Builder names(List<TableIdentifier> value) {
      names = List.copyOf(value);
      return this;
    }

    public Builder listFile(@Nullable String value) {
      listFile = Optional.ofNullable(value);
      return this;
    }

    public Builder warehouse(@Nullable String value) {
      warehouse = Optional.ofNullable(value);
      return this;
    }

    public Builder namespaces(List<Namespace> value) {
      namespaces = List.copyOf(value);
      return this;
    }

    public Builder included(List<String> value) {
      included = List.copyOf(value);
      return this;
    }

    public Builder excluded(List<String> value) {
      excluded = List.copyOf(value);
      return this;
    }

    public Builder passedOver(List<String> value) {
      passedOver = List.copyOf(value);
      return this;
    }

    public Builder withoutViews(boolean value) {
      withoutViews = value;
      return this;
    }

    public TableQuery build() {
      return new TableQuery(
          location,
          names,
          listFile,
          warehouse,
          namespaces,
          included,
          excluded,
          passedOver,
          withoutViews);
    }
  }
}
