package dev.icetug.verifier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.luben.zstd.Zstd;
import dev.icetug.core.BoundedGroups;
import dev.icetug.core.storage.Storage;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A check reports the metadata that Iceberg's library cannot load. */
class LoadableMetadataTest {
  @TempDir Path dir;

  private static List<FindingCode> codes(String file) {
    return new TableCheck(
            Storage.local(),
            Checks.context(),
            VerifyOptions.Level.ROWS,
            VerifyOptions.Snapshots.REFS)
        .check(file).findings().stream().map(BoundedGroups.Group::key).toList();
  }

  /** Sets one key of the object at a JSON pointer, or removes it if there is no value. */
  private TestTable edited(String object, String key, String value) throws IOException {
    TestTable table = TestTable.partitioned(dir.resolve("old"), 2).append(1).append(2).append(3);
    ObjectNode change =
        (ObjectNode) ImportedFiles.json(value == null ? "{}" : "{'%s':%s}".formatted(key, value));
    new Tamper(table.metadataFile())
        .json(
            root -> {
              ObjectNode parent = (ObjectNode) root.at(object == null ? "" : object);
              parent.remove(key);
              parent.setAll(change);
            });
    return table;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "/sort-orders/0 | fields |"
            + " [{'source-id':99,'transform':'identity','direction':'asc','null-order':'nulls-first'}]",
        "/partition-specs/0/fields/0 | source-id | 99",
        "/partition-specs/0/fields/0 | transform | 'hour'",
        "/partition-specs/0/fields/0 | transform | 'bucket[0]'",
        "/schemas/0/fields/0 | write-default | 'text'",
        "| current-schema-id | 7",
        "| default-spec-id | 7",
        "| default-sort-order-id | 7",
        "/snapshot-log/0 | timestamp-ms | 9000000000000",
        "/metadata-log/0 | timestamp-ms | 9000000000000",
        "/snapshots/1 | sequence-number | 9",
        "/snapshots/1 | timestamp-ms |",
        "/snapshots/1/summary | added-records | 1",
        "| last-column-id |",
        "| last-sequence-number | null",
        "/properties | schema.name-mapping.default | '[{'"
      })
  void aFaultFailsTheCheckAndIsNoDamage(String object, String key, String value)
      throws IOException {
    assertThat(codes(edited(object, key, value).metadataFile()))
        .contains(FindingCode.METADATA_INVALID)
        .isSubsetOf(FindingCode.METADATA_INVALID, FindingCode.UNSUPPORTED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"| default-sort-order-id | 7", "/snapshot-log/0 | timestamp-ms | 9000000000000"})
  void aFaithfulCopyOfAFaultStillVerifies(String object, String key, String value)
      throws IOException {
    TestTable table = edited(object, key, value);
    String copy = Checks.move(table, dir.resolve("new"));

    assertThat(Checks.verify(table, copy, Checks.at("rows")).firstProblem()).isEmpty();
    assertThat(codes(copy)).containsExactly(FindingCode.METADATA_INVALID);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "/snapshots/0 | parent-snapshot-id | null",
        "| statistics | null",
        "/partition-specs/0 | fields |"
            + " [{'source-ids':[1,2],'field-id':1000,'name':'z','transform':'zorder'}]"
      })
  void aSoundFormBeyondTheLibraryIsAWarning(String object, String key, String value)
      throws IOException {
    String file = edited(object, key, value).metadataFile();

    assertThatThrownBy(() -> TableMetadataParser.fromJson(Files.readString(Path.of(file))))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(codes(file)).containsExactly(FindingCode.METADATA_NOT_PORTABLE);
  }

  /** A move refuses such a source, so a copy that has this fault is damaged. */
  @Test
  void aRefToNothingIsCorruptToo() throws IOException {
    assertThat(codes(edited("/refs", "gone", "{'snapshot-id':7,'type':'tag'}").metadataFile()))
        .containsExactly(FindingCode.FILE_CORRUPT, FindingCode.METADATA_INVALID);
  }

  @Test
  void aCodecBeyondTheLibraryIsAWarning() throws IOException {
    Path file = Path.of(TestTable.create(dir, 2).append(1).metadataFile());
    Files.write(file, Zstd.compress(Files.readAllBytes(file)));

    assertThat(codes(file.toString())).containsExactly(FindingCode.METADATA_NOT_PORTABLE);
  }

  @Test
  void aViewIsLoadedToo() throws IOException {
    ObjectNode view =
        (ObjectNode)
            ImportedFiles.json(
                """
                {'view-uuid':'u','format-version':1,'location':'%s','current-version-id':1,
                 'schemas':[{'schema-id':0,'type':'struct','fields':[]}],'version-log':[],
                 'versions':[{'version-id':1,'timestamp-ms':1,'schema-id':0,'summary':{},
                   'default-namespace':[],'representations':[{'type':'sql','sql':'select 1','dialect':'spark'}]}]}
                """
                    .formatted(dir));
    Path file = Files.createDirectories(dir.resolve("metadata")).resolve("00001-a.metadata.json");
    assertThat(codes(Files.writeString(file, view.toString()).toString())).isEmpty();

    ((ObjectNode) view.at("/versions/0/representations/0")).remove("dialect");
    assertThat(codes(Files.writeString(file, view.toString()).toString()))
        .containsExactly(FindingCode.METADATA_INVALID);
  }
}
