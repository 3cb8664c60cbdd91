package dev.icetug.verifier.rows;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.iceberg.avro.SupportsRowPosition;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's reader of Avro rows, and enums too. Engines read an enum of an imported file as a
 * string, and that reader refuses it, so such a row is first encoded again with strings.
 */
final class AvroRowReader implements DatumReader<Record>, SupportsRowPosition {
  private final PlannedDataReader<Record> reader;
  private final ByteArrayOutputStream recoded = new ByteArrayOutputStream();

  /** The file's schema, if it has an enum. */
  private @Nullable Schema withEnums;

  AvroRowReader(org.apache.iceberg.Schema projection, Map<Integer, @Nullable Object> constants) {
    this.reader = PlannedDataReader.create(projection, constants);
  }

  @Override
  public void setSchema(Schema stored) {
    try {
      Schema plain = withoutEnums(stored);
      withEnums = plain.equals(stored) ? null : stored;
      reader.setSchema(withEnums == null ? stored : plain);
    } catch (IllegalArgumentException | StackOverflowError e) {
      // The schema was parsed, so it is not damaged: it has a type that Iceberg lacks.
      throw new UnsupportedOperationException(e);
    }
  }

  @Override
  public Record read(Record reuse, Decoder in) throws IOException {
    if (withEnums == null) {
      return reader.read(reuse, in);
    }
    recoded.reset();
    recode(withEnums, in, EncoderFactory.get().directBinaryEncoder(recoded, null));
    return reader.read(reuse, DecoderFactory.get().binaryDecoder(recoded.toByteArray(), null));
  }

  @Override
  public void setRowPositionSupplier(Supplier<Long> position) {
    reader.setRowPositionSupplier(position);
  }

  private static Schema withoutEnums(Schema type) {
    if (type.getType() == Schema.Type.STRING
        && type.getLogicalType() instanceof LogicalTypes.Uuid) {
      // Iceberg's reader would take the first 16 bytes of the text for the value.
      throw new UnsupportedOperationException("it stores a UUID as text");
    }
    Schema plain =
        switch (type.getType()) {
          case ENUM -> Schema.create(Schema.Type.STRING);
          case UNION ->
              Schema.createUnion(
                  type.getTypes().stream().map(AvroRowReader::withoutEnums).toList());
          case ARRAY -> Schema.createArray(withoutEnums(type.getElementType()));
          case MAP -> Schema.createMap(withoutEnums(type.getValueType()));
          case RECORD ->
              Schema.createRecord(
                  type.getName(),
                  null,
                  type.getNamespace(),
                  false,
                  type.getFields().stream()
                      .map(field -> new Schema.Field(field, withoutEnums(field.schema())))
                      .toList());
          default -> null;
        };
    if (plain == null) {
      return type;
    }
    if (type.getLogicalType() != null) {
      type.getLogicalType().addToSchema(plain);
    }
    // The field ids of elements, keys and values are properties of their container.
    if (!type.isUnion()) {
      plain.addAllProps(type);
    }
    return plain;
  }

  private static void recode(Schema type, Decoder in, Encoder out) throws IOException {
    switch (type.getType()) {
      case ENUM -> out.writeString(type.getEnumSymbols().get(in.readEnum()));
      case RECORD -> {
        for (Schema.Field field : type.getFields()) {
          recode(field.schema(), in, out);
        }
      }
      case UNION -> {
        int branch = in.readIndex();
        out.writeIndex(branch);
        recode(type.getTypes().get(branch), in, out);
      }
      case ARRAY -> {
        for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
          out.writeLong(count);
          for (long i = 0; i < count; i++) {
            recode(type.getElementType(), in, out);
          }
        }
        out.writeLong(0);
      }
      case MAP -> {
        for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
          out.writeLong(count);
          for (long i = 0; i < count; i++) {
            out.writeBytes(in.readBytes(null));
            recode(type.getValueType(), in, out);
          }
        }
        out.writeLong(0);
      }
      case FIXED -> {
        byte[] bytes = new byte[type.getFixedSize()];
        in.readFixed(bytes);
        out.writeFixed(bytes);
      }
      case STRING, BYTES -> out.writeBytes(in.readBytes(null));
      case INT, LONG -> out.writeLong(in.readLong());
      case FLOAT -> out.writeFloat(in.readFloat());
      case DOUBLE -> out.writeDouble(in.readDouble());
      case BOOLEAN -> out.writeBoolean(in.readBoolean());
      case NULL -> in.readNull();
    }
  }
}
