package dev.icetug.rewriter.avro;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;

/** A file of a random schema, which has a text and a number field at random places. */
final class RandomAvro {
  static final Fields FIELDS = new Fields();
  static final Fields.Field NUMBER = FIELDS.optional(501, "number");
  static final Fields.Field INNER = FIELDS.required(2, "inner");
  static final Fields.Field TEXT = FIELDS.required(INNER, 100, "text");

  private static final List<String> CODECS =
      List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz");

  final Schema schema;
  final byte[] bytes;

  private final Random random;
  private int names;

  RandomAvro(long seed) throws IOException {
    random = new Random(seed * 0x9e3779b97f4a7c15L);
    Schema inner = record(2, wanted("text", 100, maybeNull(Schema.create(Schema.Type.STRING))));
    schema =
        record(
            2,
            wanted("inner", 2, inner),
            wanted("number", 501, maybeNull(Schema.create(Schema.Type.LONG))));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer
          .setCodec(CodecFactory.fromString(CODECS.get((int) (seed % CODECS.size()))))
          .setMeta("custom", "kept")
          .setSyncInterval(32 + random.nextInt(3000));
      if (random.nextBoolean()) {
        // Arrays and maps then carry their sizes in bytes, as some writers' do.
        writer.setEncoder(stream -> EncoderFactory.get().blockingBinaryEncoder(stream, null));
      }
      writer.create(
          schema, out, new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
      for (Object record : new RandomData(schema, 1 + random.nextInt(20), seed)) {
        writer.append(record);
      }
    }
    bytes = out.toByteArray();
  }

  static void edit(AvroRecord record) {
    if (record.has(TEXT)) {
      record.setText(TEXT, "moved/é/" + record.text(TEXT));
    }
    if (record.has(NUMBER)) {
      record.setNumber(NUMBER, record.number(NUMBER) / 1000);
    }
  }

  static GenericRecord edit(GenericRecord record) {
    GenericRecord inner = (GenericRecord) record.get("inner");
    if (inner.get("text") != null) {
      inner.put("text", "moved/é/" + inner.get("text"));
    }
    if (record.get("number") instanceof Long number) {
      record.put("number", number / 1000);
    }
    return record;
  }

  private Schema.Field wanted(String name, int id, Schema type) {
    Schema.Field field = new Schema.Field(name, type);
    if (random.nextBoolean()) {
      field.addProp("field-id", id);
    }
    return field;
  }

  private Schema maybeNull(Schema type) {
    Schema nothing = Schema.create(Schema.Type.NULL);
    return List.of(type, Schema.createUnion(nothing, type), Schema.createUnion(type, nothing))
        .get(random.nextInt(3));
  }

  private Schema record(int depth, Schema.Field... given) {
    List<Schema.Field> fields = new ArrayList<>(List.of(given));
    for (int i = random.nextInt(5); i > 0; i--) {
      Schema type = type(depth);
      fields.add(
          new Schema.Field(
              "f" + names++, type.getType() == Schema.Type.NULL ? type : maybeNull(type)));
    }
    Collections.shuffle(fields, random);
    return Schema.createRecord("r" + names++, null, null, false, fields);
  }

  private Schema type(int depth) {
    List<Schema.Type> plain =
        List.of(
            Schema.Type.NULL,
            Schema.Type.BOOLEAN,
            Schema.Type.INT,
            Schema.Type.LONG,
            Schema.Type.FLOAT,
            Schema.Type.DOUBLE,
            Schema.Type.STRING,
            Schema.Type.BYTES);
    return switch (random.nextInt(depth == 0 ? 5 : 9)) {
      case 0 -> Schema.createFixed("x" + names++, null, null, random.nextInt(20));
      case 1 -> Schema.createEnum("e" + names++, null, null, List.of("A", "B", "C"));
      case 5, 6 -> Schema.createArray(type(depth - 1));
      case 7 -> Schema.createMap(type(depth - 1));
      case 8 -> record(depth - 1);
      default -> Schema.create(plain.get(random.nextInt(plain.size())));
    };
  }
}
