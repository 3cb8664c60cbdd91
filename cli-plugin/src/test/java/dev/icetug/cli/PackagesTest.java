package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.icetug.core.Warnings;
import dev.icetug.verifier.Verifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PackagesTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.icetug");

  @Test
  void noPackageDependsOnItselfThroughOthers() {
    assertThat(PRODUCT.contain(Verifier.class)).isTrue();
    SlicesRuleDefinition.slices()
        .matching("dev.icetug.(**)")
        .should()
        .beFreeOfCycles()
        .check(PRODUCT);
  }

  @Test
  void commandsReachTheEngineOnlyThroughTheServiceLayer() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideInAPackage("dev.icetug.cli..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            ".*\\.(Rewriter|Copier|Verifier|TableCatalog|TableMigration|FleetMigration)")
        .check(PRODUCT);
  }

  /**
   * What a command needs beyond these belongs in its operation, or in the printer of its result.
   */
  @Test
  void aCommandSeesOnlyRequestsOperationsAndResults() {
    Set<String> others = new TreeSet<>();
    for (JavaClass type : PRODUCT) {
      if (type.getPackageName().equals("dev.icetug.cli")
          && type.getSimpleName().endsWith("Command")) {
        type.getDirectDependenciesFromSelf().stream()
            .map(use -> use.getTargetClass().getName())
            .filter(name -> name.matches("dev\\.icetug\\.(?!cli\\.|options\\.).*"))
            .filter(name -> !name.matches(".*(Request|Operation|Result|Report)"))
            .forEach(name -> others.add(name.substring(name.lastIndexOf('.') + 1)));
      }
    }

    assertThat(others)
        .isNotEmpty()
        .isSubsetOf(
            "CatalogPair",
            "Dialects",
            "EngineFacts",
            "IcetugException",
            "JsonObject",
            "MoveSettings",
            "ProbeResults",
            "Quantities",
            "Replicator",
            "RunStatus",
            "TableOutcome",
            "Variables");
  }

  /** The printers may read any result, and so are kept out of the packages that do the work. */
  @Test
  void theCommandLineSeesNoPackageThatDoesTheWork() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideInAPackage("dev.icetug.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.avro..",
            "org.apache.parquet..",
            "dev.icetug.core.storage.*..",
            "dev.icetug.copy.*..",
            "dev.icetug.rewriter.(avro|codec|deletes)..",
            "dev.icetug.verifier.(columns|compare|logical|mapreduce|model|read|spill|table|work)..",
            "dev.icetug.migrator.(select|view)..",
            "dev.icetug.upgrader.(commit|downgrade)..")
        .check(PRODUCT);
  }

  @Test
  void warningsAreReadOnlyToShowThem() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.icetug.cli.output..", "dev.icetug.cli.log..", "dev.icetug.api..")
        .and()
        .doNotBelongToAnyOf(Warnings.class)
        .should()
        .callMethod(Warnings.class, "groups")
        .orShould()
        .callMethod(Warnings.class, "has", Warnings.Code.class)
        .check(PRODUCT);
  }

  /**
   * A search of a text counts if it stands on the line that takes a message, or on the next. The
   * classes that may do so read another program's error, which has no code for what they must know.
   */
  @Test
  void noMessageIsSearched() {
    Set<String> searching = new TreeSet<>();
    for (JavaClass type : PRODUCT) {
      Set<Integer> lines = new HashSet<>();
      for (JavaMethodCall call : type.getMethodCallsFromSelf()) {
        if (takesMessage(call)) {
          lines.addAll(List.of(call.getLineNumber(), call.getLineNumber() + 1));
        }
      }
      if (type.getMethodCallsFromSelf().stream()
          .anyMatch(call -> searchesText(call) && lines.contains(call.getLineNumber()))) {
        searching.add(type.getSimpleName());
      }
    }

    assertThat(searching)
        .isNotEmpty()
        .isSubsetOf(
            "HiveOperations",
            "RestOperations",
            "DataFiles",
            "LostBytes",
            "LostEntry",
            "RestCommits",
            "TimeLimit");
  }

  private static boolean takesMessage(JavaMethodCall call) {
    return Set.of("getMessage", "problem", "nextStep", "message").contains(call.getName())
        && call.getTarget().getRawReturnType().isEquivalentTo(String.class);
  }

  private static boolean searchesText(JavaMethodCall call) {
    JavaClass owner = call.getTargetOwner();
    return (owner.isEquivalentTo(String.class) || owner.isEquivalentTo(Pattern.class))
        && Set.of("contains", "startsWith", "endsWith", "equals", "indexOf", "matches", "matcher")
            .contains(call.getName());
  }
}
