package dev.icetug.upgrader.probe;

import static dev.icetug.upgrader.probe.ProbeCase.reading;

import dev.icetug.upgrader.engines.Feature;
import dev.icetug.upgrader.probe.ProbeCase.Question;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageTypeParser;

/** The probes of the new types and of defaults. */
final class TypeCases {
  private static final String COLUMN = "extra";
  private static final VariantMetadata NAMES = Variants.metadata("a", "deep", "list", "x");

  /**
   * Rows 1 to 6, a nanosecond apart, around the start of summer time in New York. Rows 3 and 4 are
   * one instant.
   */
  private static final List<String> INSTANTS =
      List.of(
          "06:59:59.999999997Z",
          "06:59:59.999999998Z",
          "01:59:59.999999999-05:00",
          "15:59:59.999999999+09:00",
          "03:00:00-04:00",
          "07:00:00.000000001Z");

  /**
   * A number under {@code a} and the strings of {@code list} are shredded. All else stays in the
   * residual values.
   */
  private static final GroupType SHREDDED =
      MessageTypeParser.parseMessageType(
              """
              message variant { optional group typed_value {
                required group a { optional binary value; optional int32 typed_value; }
                required group list { optional binary value; optional group typed_value (LIST) {
                  repeated group list { required group element {
                    optional binary value; optional binary typed_value (STRING);
              } } } } } }
              """)
          .getType(0)
          .asGroupType();

  private TypeCases() {}

  static List<ProbeCase> all() {
    return List.of(
        reading(
            Feature.TIMESTAMP_NS,
            "events a nanosecond apart",
            TypeCases::nanoseconds,
            Question.of(
                "nanos-order",
                "1 | 1 | 1",
                "2 | 2 | 2",
                "3 | 3 | 3",
                "4 | 3 | 3",
                "5 | 5 | 5",
                "6 | 6 | 6"),
            Question.of("nanos-join", "3 | 4"),
            Question.of("nanos-range", "2"),
            Question.of("nanos-offsets", "3", "4"),
            Question.of("nanos-daylight", "3", "4", "5")),
        reading(
            Feature.COLUMN_DEFAULTS,
            "rows from before and after a default",
            TypeCases::defaults,
            Question.of("currencies", "1 | 'USD'", "2 | 'USD'", "3 | 'EUR'", "4 | NULL"),
            Question.of("currency-filter", "1", "2")),
        new ProbeCase(
            Feature.COLUMN_DEFAULTS,
            "inserting with a default",
            TypeCases::defaults,
            List.of("insert", "insert-null"),
            List.of(
                Question.of(
                    "currencies",
                    "1 | 'USD'",
                    "2 | 'USD'",
                    "3 | 'EUR'",
                    "4 | NULL",
                    "9 | 'EUR'",
                    "10 | NULL"))),
        variants(Feature.VARIANT, "variants"),
        variants(Feature.SHREDDED_VARIANTS, "shredded variants"),
        reading(
            Feature.UNKNOWN,
            "a column that is only null",
            table ->
                table
                    .append(LongStream.of(1))
                    .upgrade()
                    .addColumn(COLUMN, Types.UnknownType.get())
                    .append(LongStream.of(2)),
            Question.of("unknown-nulls", "1", "2")),
        shapes(Feature.GEOMETRY, Types.GeometryType.crs84()),
        shapes(Feature.GEOGRAPHY, Types.GeographyType.crs84()));
  }

  private static void nanoseconds(ProbeTable table) {
    table
        .upgrade()
        .addColumn("zoned_at", Types.TimestampNanoType.withZone())
        .addColumn("local_at", Types.TimestampNanoType.withoutZone());
    List<Record> rows = new ArrayList<>();
    for (String time : INSTANTS) {
      OffsetDateTime instant = OffsetDateTime.parse("2026-03-08T" + time);
      rows.add(
          table.row(
              rows.size() + 1L,
              instant,
              instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()));
    }
    table.append(rows);
  }

  private static void defaults(ProbeTable table) {
    table
        .upgrade()
        .append(LongStream.of(1))
        .table()
        .updateSchema()
        .addColumn("currency", Types.StringType.get(), Literal.of("USD"))
        .commit();
    table
        .append(List.of(table.row(2, "USD")))
        .table()
        .updateSchema()
        .updateColumnDefault("currency", Literal.of("EUR"))
        .commit();
    table.append(List.of(table.row(3, "EUR"), table.row(4)));
  }

  /**
   * Under the key {@code a}, row 1 has a number, row 2 a string, row 3 a null, and row 4 nothing.
   */
  private static ProbeCase variants(Feature feature, String name) {
    Consumer<ProbeTable> fill =
        table -> {
          table.upgrade().addColumn(COLUMN, Types.VariantType.get());
          if (feature == Feature.SHREDDED_VARIANTS) {
            table.shred(SHREDDED);
          }
          List<Record> rows = new ArrayList<>();
          for (VariantValue value :
              List.of(
                  fullVariant(),
                  object("a", Variants.of("seven")),
                  object("a", Variants.ofNull()),
                  Variants.object(NAMES))) {
            rows.add(table.row(rows.size() + 1L, Variant.of(NAMES, value)));
          }
          table.append(rows);
        };
    return reading(
        feature,
        name,
        fill,
        path("$.a", "'7'", "'seven'"),
        path("$.list[1]", "'two'", "NULL"),
        path("$.deep.x.x.x", "'bottom'", "NULL"),
        Question.of("variant-nulls", "3"));
  }

  private static Question path(String path, String first, String second) {
    return new Question(
        "variant-text",
        Map.of("path", path),
        List.of("1 | " + first, "2 | " + second, "3 | NULL", "4 | NULL"));
  }

  private static VariantValue fullVariant() {
    ValueArray list = Variants.array();
    list.add(Variants.of(1));
    list.add(Variants.of("two"));
    ShreddedObject all = object("a", Variants.of(7));
    all.put("list", list);
    all.put("deep", object("x", object("x", object("x", Variants.of("bottom")))));
    return all;
  }

  private static ShreddedObject object(String key, VariantValue value) {
    ShreddedObject object = Variants.object(NAMES);
    object.put(key, value);
    return object;
  }

  /**
   * Row 1 is older than the column. The others are an empty line, a polygon with a hole, and a line
   * across the antimeridian.
   */
  private static ProbeCase shapes(Feature feature, Type type) {
    List<byte[]> shapes =
        List.of(
            Wkb.line(),
            Wkb.polygon(
                new double[] {0, 0, 10, 0, 10, 10, 0, 10, 0, 0},
                new double[] {2, 2, 2, 4, 4, 4, 4, 2, 2, 2}),
            Wkb.line(179, 10, -179, 11));
    List<String> answer = new ArrayList<>(List.of("1 | NULL"));
    shapes.forEach(
        shape -> answer.add((answer.size() + 1) + " | " + HexFormat.of().formatHex(shape)));
    Consumer<ProbeTable> fill =
        table -> {
          table.append(LongStream.of(1)).upgrade().addColumn(COLUMN, type);
          table.append(
              IntStream.range(0, shapes.size())
                  .mapToObj(i -> table.row(i + 2L, ByteBuffer.wrap(shapes.get(i))))
                  .toList());
        };
    return reading(
        feature, "shapes as " + feature.label(), fill, new Question("shapes", Map.of(), answer));
  }
}
