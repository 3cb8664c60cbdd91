package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Namespaces move with their properties. */
class NamespacesTest {
  private static final Namespace EMPTY = Namespace.of("empty");

  @TempDir Path dir;
  private TwoSites sites;

  @BeforeEach
  void open() throws IOException {
    sites = new TwoSites(dir);
    sites.create(Map.of()).append(1);
    sites
        .namespaces("old")
        .createNamespace(
            EMPTY,
            Map.of("comment", "Für später", "team", "risk", "location", dir + "/old/empty.db"));
  }

  private Map<String, String> atTarget(Namespace namespace) {
    return sites.namespaces("new").loadNamespaceMetadata(namespace);
  }

  @Test
  void anEmptyNamespaceMovesUnderItsNewNameWithItsLocationMapped() {
    sites.migrate("--rename-namespace", "empty=later").exits(0);

    assertThat(atTarget(Namespace.of("later")))
        .containsAllEntriesOf(
            Map.of("comment", "Für später", "team", "risk", "location", dir + "/new/empty.db"));
    assertThat(sites.namespaces("new").namespaceExists(EMPTY)).isFalse();
  }

  @Test
  void aValueOfTheTargetIsKeptAndTheDifferenceReported() {
    sites.namespaces("new").createNamespace(EMPTY, Map.of("team", "finance"));

    sites.migrate().exits(0).says("keeps the value", "finance", "risk");

    assertThat(atTarget(EMPTY))
        .containsEntry("team", "finance")
        .containsEntry("comment", "Für später");
  }

  @Test
  void aLocationOutsideThePrefixesIsNotCarriedOver() {
    sites.namespaces("old").setProperties(EMPTY, Map.of("location", dir + "/elsewhere"));

    sites.migrate().exits(0).says("No prefix covers " + dir + "/elsewhere");

    assertThat(atTarget(EMPTY).get("location")).doesNotContain("elsewhere");
  }

  @Test
  void aDryRunAndASelectionOfOthersCreateNothing() {
    sites.migrate("--dry-run").exits(0);
    assertThat(sites.namespaces("new").listNamespaces()).isEmpty();

    sites.migrate("--namespace", "db").exits(0);
    sites.migrate("--exclude", "empty.*").exits(0);
    assertThat(sites.namespaces("new").listNamespaces()).containsExactly(Namespace.of("db"));
  }
}
