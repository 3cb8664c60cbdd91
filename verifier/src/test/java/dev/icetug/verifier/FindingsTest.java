package dev.icetug.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.Equivalence;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plants each fault alone in a sound copy, and sees the verifier name it and nothing else. */
class FindingsTest {
  private interface Fault {
    void plant(FindingsTest test) throws IOException;
  }

  private record Case(FindingCode code, String name, int format, String level, Fault fault) {
    @Override
    public String toString() {
      return code + ": " + name;
    }
  }

  @TempDir Path dir;

  private TestTable table;
  private Tamper copy;
  private String target;
  private StoragePair sides = StoragePair.local();
  private Path baseline;
  private Set<Attribute> preserved = Set.of();

  private Path oldFolder() {
    return dir.resolve("old");
  }

  private Path newFolder() {
    return dir.resolve("a-much-longer-prefix/new");
  }

  private static Case fault(FindingCode code, String name, Fault fault) {
    return new Case(code, name, 2, "structure", fault);
  }

  private static Case json(FindingCode code, String pointer, String key, Object value) {
    return new Case(
        code,
        pointer + "/" + key,
        3,
        "structure",
        test -> test.copy.json(root -> ((ObjectNode) root.at(pointer)).putPOJO(key, value)));
  }

  private static Case header(String name, String regex, String replacement) {
    return fault(
        FindingCode.MANIFEST_DIFFERS,
        name,
        test ->
            test.copy
                .editingHeaders(text -> text.replaceAll(regex, replacement))
                .entries(entry -> {}));
  }

  private static Case dataFile(FindingCode code, String field, Object value) {
    return new Case(
        code, field, 3, "structure", test -> test.copy.files(0, file -> file.put(field, value)));
  }

  static Stream<Case> cases() {
    return Stream.of(
        json(FindingCode.DIFFERENT_TABLE, "", "table-uuid", new UUID(1, 2).toString()),
        json(FindingCode.METADATA_DIFFERS, "", "last-sequence-number", 99),
        json(FindingCode.METADATA_DIFFERS, "/schemas/0/fields/1", "name", "area"),
        json(FindingCode.METADATA_DIFFERS, "/snapshots/0/summary", "total-records", "1"),
        json(FindingCode.REF_DIFFERS, "/refs/first", "max-ref-age-ms", 1),
        json(
            FindingCode.PROPERTY_DIFFERS, "/properties", "write.parquet.compression-codec", "gzip"),
        json(FindingCode.STATISTICS_DIFFER, "", "statistics", List.of()),
        json(FindingCode.ROW_ID_DIFFERS, "", "next-row-id", 0),
        json(FindingCode.EXTRA_METADATA, "/properties", "owner", "me"),
        json(
            FindingCode.OUTSIDE_TARGET,
            "/snapshots/0",
            "manifest-list",
            "s3://never-contacted/snap.avro"),
        dataFile(FindingCode.ROW_ID_DIFFERS, "first_row_id", 1000L),
        dataFile(FindingCode.METRICS_DIFFER, "upper_bounds", null),
        dataFile(FindingCode.MANIFEST_DIFFERS, "split_offsets", List.of(5L)),
        dataFile(FindingCode.WRONG_SIZE, "file_size_in_bytes", 5L),
        fault(
            FindingCode.ATTRIBUTES_DIFFER,
            "a mode",
            test -> {
              test.preserved = Set.of(Attribute.MODE);
              Files.setPosixFilePermissions(
                  Disk.first(test.newFolder(), "parquet$"),
                  PosixFilePermissions.fromString("rwxrwxrwx"));
            }),
        fault(
            FindingCode.TARGET_BEHIND, "two commits", test -> test.table.append(20).set("a", "b")),
        fault(
            FindingCode.TARGET_AHEAD,
            "an append",
            test -> test.target = TestTable.open(test.target).append(20).metadataFile()),
        fault(
            FindingCode.SNAPSHOT_MISSING,
            "one in the middle",
            test -> test.copy.json(root -> ((ArrayNode) root.path("snapshots")).remove(1))),
        fault(
            FindingCode.SOURCE_LOCATION,
            "metadata log",
            test ->
                test.copy.json(
                    root ->
                        ((ObjectNode) root.at("/metadata-log/0"))
                            .put(
                                "metadata-file", test.oldFolder() + "/metadata/v1.metadata.json"))),
        fault(
            FindingCode.SOURCE_LOCATION,
            "write path",
            test -> test.setOnBothSides("write.object-storage.path")),
        fault(
            FindingCode.SOURCE_LOCATION,
            "DELETED entry",
            test -> {
              test.remigrate(test.table.compact());
              test.copy.entries(
                  entry -> {
                    if (entry.get("status").equals(2)) {
                      ((GenericRecord) entry.get("data_file"))
                          .put("file_path", test.oldFolder() + "/data/x");
                    }
                  });
            }),
        new Case(
            FindingCode.SOURCE_LOCATION,
            "Puffin footer",
            3,
            "structure",
            test -> test.keepSourceFile("puffin")),
        fault(
            FindingCode.PROPERTY_NAMES_SOURCE,
            "checkpoint",
            test -> test.setOnBothSides("checkpoint")),
        fault(
            FindingCode.FILE_MISSING,
            "data of an old snapshot",
            test -> {
              Path old = test.atTarget(test.table.fileOf(1).location());
              test.remigrate(test.table.compact());
              Files.delete(old);
            }),
        fault(FindingCode.FILE_MISSING, "metadata", test -> Files.delete(Path.of(test.target))),
        fault(
            FindingCode.FILE_MISSING,
            "statistics",
            test -> Files.delete(Disk.first(test.newFolder(), "stats"))),
        fault(
            FindingCode.FILE_CORRUPT,
            "manifest cut by 20 bytes",
            test -> Disk.shorten(Disk.first(test.newFolder(), "m0.avro"), 20)),
        fault(
            FindingCode.FILE_CORRUPT,
            "list cut by 20 bytes",
            test -> Disk.shorten(Disk.first(test.newFolder(), "snap-"), 20)),
        new Case(
            FindingCode.FILE_CORRUPT,
            "vector",
            3,
            "structure",
            test -> Disk.flip(Disk.first(test.newFolder(), "puffin"), 30)),
        fault(
            FindingCode.MANIFEST_DIFFERS,
            "manifest cut at a block",
            test -> Tamper.cutAtBlockBoundary(Disk.first(test.newFolder(), "m0.avro"))),
        fault(
            FindingCode.MANIFEST_DIFFERS,
            "list says no files",
            test -> test.copy.lists(list -> list.put("added_files_count", 0))),
        fault(
            FindingCode.WRONG_SIZE,
            "manifest_length",
            test -> test.copy.lists(list -> list.put("manifest_length", 100L))),
        fault(
            FindingCode.WRONG_SIZE,
            "short data file",
            test -> Disk.shorten(test.atTarget(test.table.fileOf(1).location()), 1)),
        fault(
            FindingCode.SEQUENCE_NUMBER_DIFFERS,
            "explicit",
            test -> test.copy.entries(entry -> entry.put("sequence_number", 4L))),
        fault(
            FindingCode.PARTITION_DIFFERS,
            "null",
            test ->
                test.copy.files(0, file -> ((GenericRecord) file.get("partition")).put(0, null))),
        fault(
            FindingCode.PARTITION_DIFFERS,
            "summary",
            test ->
                test.copy.lists(
                    list ->
                        ((GenericRecord) ((List<?>) list.get("partitions")).get(0))
                            .put("lower_bound", ByteBuffer.allocate(1)))),
        fault(
            FindingCode.DELETES_DIFFER,
            "other position",
            test -> test.editAvroDeletes(rows -> rows.get(0).put("pos", 0L))),
        fault(
            FindingCode.DELETES_DIFFER,
            "other spelling",
            test ->
                test.copy.files(
                    1,
                    file ->
                        file.put(
                            "referenced_data_file",
                            "file:" + test.atTarget(test.table.fileOf(1).location())))),
        fault(
            FindingCode.DELETES_HIDDEN,
            "unsorted",
            test -> test.editAvroDeletes(Collections::reverse)),
        fault(FindingCode.FILES_MERGED, "twins", FindingsTest::mergeTwins),
        fault(
            FindingCode.FILES_MERGED,
            "a DELETED entry names a live file",
            test -> {
              test.remigrate(test.table.compact());
              Path live = test.atTarget(test.table.fileOf(1).location());
              test.copy.entries(
                  entry -> {
                    if (entry.get("status").equals(2)) {
                      ((GenericRecord) entry.get("data_file")).put("file_path", live.toString());
                    }
                  });
            }),
        dataFile(FindingCode.WRONG_SIZE, "file_size_in_bytes", -1L),
        fault(
            FindingCode.WRONG_SIZE,
            "negative manifest_length",
            test -> test.copy.lists(list -> list.put("manifest_length", -1L))),
        header("another id in a manifest", "\"field-id\":103", "\"field-id\":9103"),
        header("another id in a list", "\"field-id\":501", "\"field-id\":9501"),
        header("content", "^deletes$", "data"),
        fault(
            FindingCode.DELETES_HIDDEN,
            "no field ids",
            test -> test.editAvroDeletes(text -> text.replace("field-id", "unused"), rows -> {})),
        fault(
            FindingCode.FILE_CORRUPT,
            "a block that claims 2 GB",
            test -> {
              Path manifest = Disk.first(test.newFolder(), "m0.avro");
              Tamper.cutAtBlockBoundary(manifest);
              Files.write(
                  manifest, HexFormat.of().parseHex("02feffffff0f00"), StandardOpenOption.APPEND);
            }),
        fault(
            FindingCode.FILES_RENAMED,
            "every equality delete",
            FindingsTest::renameEqualityDeletes),
        new Case(
            FindingCode.BYTES_DIFFER,
            "one bit",
            2,
            "bytes",
            test -> Disk.flip(test.atTarget(test.table.fileOf(1).location()), 50)),
        new Case(
            FindingCode.ROWS_DIFFER,
            "against a baseline",
            2,
            "rows",
            FindingsTest::changeBaselineDigests),
        fault(
            FindingCode.INACCESSIBLE,
            "access denied",
            test -> test.sides = Checks.mounting(test.newFolder() + "/data", "unknown://host/x")),
        fault(
            FindingCode.UNSUPPORTED,
            "format 4",
            test ->
                new Tamper(test.table.metadataFile()).json(root -> root.put("format-version", 4))),
        fault(
            FindingCode.SOURCE_UNREADABLE,
            "data",
            test -> Files.delete(Path.of(test.table.fileOf(1).location()))),
        fault(
            FindingCode.SOURCE_FLAW,
            "wrong length",
            test ->
                new Tamper(test.table.metadataFile())
                    .lists(list -> list.put("manifest_length", 100L))),
        fault(
            FindingCode.METADATA_ELSEWHERE,
            "a copy of the file",
            test ->
                test.target =
                    Files.copy(Path.of(test.target), test.dir.resolve("v7.metadata.json"))
                        .toString()),
        fault(
            FindingCode.SHARED_STORAGE,
            "a link to a source file",
            test -> {
              Path original = Path.of(test.table.fileOf(1).location());
              Files.delete(test.atTarget(original.toString()));
              Files.createSymbolicLink(test.atTarget(original.toString()), original);
            }),
        fault(
            FindingCode.STALE_VERSION_HINT,
            "1",
            test -> Files.writeString(test.newFolder().resolve("metadata/version-hint.text"), "1")),
        fault(
            FindingCode.FILE_MISSING,
            "hinted version",
            test ->
                Files.writeString(test.newFolder().resolve("metadata/version-hint.text"), "99")),
        fault(
            FindingCode.OUTSIDE_TARGET,
            "a plain copy of the copy",
            test -> {
              Disk.copy(test.newFolder(), test.dir.resolve("second"));
              test.target = test.dir + "/second";
            }),
        fault(
            FindingCode.SHARED_STORAGE,
            "a manifest linked into the source",
            test -> {
              Path manifest = Disk.first(test.newFolder(), "m0.avro");
              Files.createSymbolicLink(
                  manifest, Files.move(manifest, test.oldFolder().resolve("kept.avro")));
            }),
        fault(
            FindingCode.SHARED_STORAGE,
            "reached through the source",
            test ->
                test.target =
                    Checks.move(
                        test.table,
                        Files.createSymbolicLink(
                                test.oldFolder().resolve("link"),
                                Files.createDirectory(test.dir.resolve("disk")))
                            .resolve("t"))),
        fault(
            FindingCode.SHARED_STORAGE,
            "inside the source",
            test -> test.target = Checks.move(test.table, test.oldFolder().resolve("inner"))),
        fault(
            FindingCode.SHARING_UNKNOWN,
            "read-only target",
            test ->
                test.sides =
                    Checks.mounting(test.newFolder(), FaultyFileSystem.ROOT + test.newFolder())));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void reportsThePlantedFault(Case planted) throws IOException {

    remigrate(TestTable.withEverything(oldFolder(), planted.format()));
    planted.fault().plant(this);

    Verification result =
        FaultyFileSystem.with(
            (call, path) -> {
              if (call.equals("create")) {
                throw new AccessDeniedException(path);
              }
            },
            () ->
                baseline == null
                    ? Checks.verify(
                        sides,
                        table,
                        target,
                        Checks.at(planted.level())
                            .equivalence(
                                Equivalence.builder(MappingSpec.NONE).preserve(preserved).build()))
                    : Checks.verifyBaseline(baseline, target, Checks.at(planted.level()).build()));

    // Merging renames a file, a store that is down cannot take the marker, and changed ids may
    // clash.
    Set<FindingCode> allowed = new HashSet<>(Set.of(planted.code()));
    allowed.add(
        Map.of(
                FindingCode.FILES_MERGED,
                FindingCode.FILES_RENAMED,
                FindingCode.INACCESSIBLE,
                FindingCode.SHARING_UNKNOWN,
                FindingCode.ROW_ID_DIFFERS,
                FindingCode.ROW_ID_INVALID,
                FindingCode.PARTITION_DIFFERS,
                FindingCode.DELETE_MISPLACED)
            .getOrDefault(planted.code(), planted.code()));
    assertThat(result.codes())
        .as("%s", result.findings())
        .contains(planted.code())
        .isSubsetOf(allowed);
    assertThat(result.outcome()).isEqualTo(Checks.outcomeOf(planted.code()));
  }

  @Test
  void everyCodeHasACaseAndARowInTheManual() throws IOException {
    // CheckTest and AheadTest plant these, which no plain comparison gives.
    EnumSet<FindingCode> ofOtherCommands =
        EnumSet.of(
            FindingCode.WRONG_COUNT,
            FindingCode.OLD_METADATA_UNREADABLE,
            FindingCode.DESCENT_UNKNOWN,
            FindingCode.METADATA_INVALID,
            FindingCode.METADATA_NOT_PORTABLE,
            FindingCode.FILES_OUTSIDE);
    assertThat(
            Stream.concat(
                    cases().map(Case::code),
                    Format3FaultsTest.cases().map(Format3FaultsTest.Case::code))
                .distinct())
        .containsExactlyInAnyOrderElementsOf(EnumSet.complementOf(ofOtherCommands));
    assertThat(Files.readString(Path.of("..").resolve("docs/verification.md")))
        .contains(Stream.of(FindingCode.values()).map(code -> "| `" + code + "` |").toList());
  }

  @Test
  void aFlawOfTheSourceExcusesNoOtherKindAtTheTarget() throws IOException {

    remigrate(TestTable.withEverything(oldFolder(), 2));
    editAvroDeletes(text -> text.replace("field-id", "unused"), rows -> {});
    new Tamper(table.metadataFile())
        .avro(Disk.first(oldFolder(), "data/.*avro"), Collections::reverse)
        .measureDeletes();

    assertThat(Checks.verify(table, target, Checks.at("structure")).codes())
        .containsExactly(FindingCode.DELETES_HIDDEN, FindingCode.SOURCE_FLAW);
  }

  private void remigrate(TestTable source) throws IOException {
    table = source;
    target = Checks.move(table, newFolder());
    copy = new Tamper(target);
  }

  private Path atTarget(String location) {
    return Path.of(location.replace(oldFolder().toString(), newFolder().toString()));
  }

  private void setOnBothSides(String property) throws IOException {
    for (Tamper side : List.of(copy, new Tamper(table.metadataFile()))) {
      side.json(root -> ((ObjectNode) root.path("properties")).put(property, oldFolder() + "/x"));
    }
  }

  private void keepSourceFile(String pattern) throws IOException {
    Path original = Disk.first(oldFolder(), pattern);
    Files.copy(original, atTarget(original.toString()), StandardCopyOption.REPLACE_EXISTING);
    copy.measureDeletes();
  }

  private void editAvroDeletes(Consumer<List<GenericRecord>> edit) throws IOException {
    editAvroDeletes(UnaryOperator.identity(), edit);
  }

  private void editAvroDeletes(UnaryOperator<String> header, Consumer<List<GenericRecord>> edit)
      throws IOException {
    remigrate(table.append(10, 12, 14).writing(FileFormat.AVRO).deleteByPosition(12, 14));
    copy.editingHeaders(header)
        .avro(Disk.first(newFolder(), "data/.*avro"), edit)
        .editingHeaders(UnaryOperator.identity())
        .measureDeletes();
  }

  private void mergeTwins() throws IOException {
    DataFile first = table.fileOf(7);
    Path twin = Files.copy(Path.of(first.location()), Path.of(first.location() + ".twin"));
    table
        .table()
        .newFastAppend()
        .appendFile(
            org.apache.iceberg.DataFiles.builder(table.table().spec())
                .copy(first)
                .withPath(twin.toString())
                .build())
        .commit();
    remigrate(table);
    copy.files(
        0, file -> file.put("file_path", file.get("file_path").toString().replace(".twin", "")));
  }

  private void renameEqualityDeletes() throws IOException {
    copy.files(
        2,
        file -> {
          File old = new File(file.get("file_path").toString());
          assertThat(old.renameTo(new File(old + ".renamed"))).isTrue();
          file.put("file_path", old + ".renamed");
        });
  }

  /** Equal bytes and metadata give equal rows, so only a reader that disagrees can differ alone. */
  private void changeBaselineDigests() throws IOException {
    baseline = dir.resolve("baseline");
    Checks.saveBaseline(table, baseline);
    ObjectMapper mapper = new ObjectMapper();
    ObjectNode root = (ObjectNode) mapper.readTree(baseline.toFile());
    CRC32C crc = new CRC32C();
    for (JsonNode fact : root.path("facts")) {
      if (fact.has("digest")) {
        ((ObjectNode) fact).put("digest", "0".repeat(32));
      }
      crc.update(mapper.writeValueAsBytes(fact));
    }
    mapper.writeValue(
        baseline.toFile(),
        root.put("facts_crc32c", HexFormat.of().toHexDigits((int) crc.getValue())));
  }
}
