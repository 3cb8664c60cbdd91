package dev.icetug.migrator.service;

import dev.icetug.verifier.options.VerifyOptions;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;

/**
 * What {@code verify} is to compare: a source or a baseline, with a target or a staging folder.
 *
 * @param staged takes the target's metadata JSON from a staging folder
 * @param namespaces how the move renamed them, which shows in a view
 */
public record VerifyRequest(
    VerifyOptions options,
    Optional<String> source,
    Optional<String> baseline,
    Optional<String> target,
    Optional<String> staged,
    Optional<String> stateDir,
    Map<Namespace, Namespace> namespaces) {

  public static Builder builder(VerifyOptions options) {
    return new Builder(options);
  }

  /** Set either a source or a baseline, and either a target or a staging folder. */
  public static final class Builder {
    private final VerifyOptions options;
    private Optional<String> source = Optional.empty();
    private Optional<String> baseline = Optional.empty();
    private Optional<String> target = Optional.empty();
    private Optional<String> staged = Optional.empty();

    private Optional<String> stateDir = Optional.empty();
    private Map<Namespace, Namespace> namespaces = Map.of();

    private Builder(VerifyOptions options) {
      this.options = options;
    }

    public Builder source(@Nullable String value) {
      source = Optional.ofNullable(value);
      return this;
    }

    public Builder baseline(@Nullable String value) {
      baseline = Optional.ofNullable(value);
      return this;
    }

    public Builder target(@Nullable String value) {
      target = Optional.ofNullable(value);
      return this;
    }

    public Builder staged(@Nullable String value) {
      staged = Optional.ofNullable(value);
      return this;
    }

    public Builder stateDir(@Nullable String value) {
      stateDir = Optional.ofNullable(value);
      return this;
    }

    public Builder namespaces(Map<Namespace, Namespace> value) {
      namespaces = value;
      return this;
    }

    public VerifyRequest build() {
      return new VerifyRequest(options, source, baseline, target, staged, stateDir, namespaces);
    }
  }
}
