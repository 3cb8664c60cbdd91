package dev.icetug.core;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Streaming JSON within {@link Limits}, and small trees of maps, lists and exact numbers. */
public final class Json {
  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxDocumentLength(Limits.JSON_BYTES)
                  .maxNestingDepth(Limits.NESTING)
                  .maxStringLength(Limits.JSON_STRING_CHARS)
                  .build())
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
          .build();

  /** For icetug's own plans and baselines, which grow with the table and are only ever streamed. */
  public static final JsonFactory LARGE_DOCUMENTS =
      FACTORY
          .rebuild()
          .streamReadConstraints(
              FACTORY.streamReadConstraints().rebuild().maxDocumentLength(-1).build())
          .build();

  /** A number as it was written, so that copying it changes no digit. */
  public record Digits(String text) {}

  private Json() {}

  /** Reads the value at the parser's current token. */
  public static @Nullable Object read(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == null) {
      throw new EOFException();
    }
    return switch (token) {
      case START_OBJECT -> readObject(parser).values();
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(parser));
        }
        yield items;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Digits(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NULL -> null;
      default -> parser.getText();
    };
  }

  /** Reads the object at the parser's current token. */
  public static JsonObject readObject(JsonParser parser) throws IOException {
    expect(parser, JsonToken.START_OBJECT);
    JsonObject object = new JsonObject();
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      parser.nextToken();
      object.put(key, read(parser));
    }
    return object;
  }

  public static JsonObject parse(byte[] text) throws IOException {
    try (JsonParser parser = FACTORY.createParser(text)) {
      parser.nextToken();
      return readObject(parser);
    }
  }

  public static void expect(JsonParser parser, JsonToken wanted) throws IOException {
    if (parser.currentToken() == null) {
      throw new EOFException("it is empty");
    }
    if (parser.currentToken() != wanted) {
      throw new IOException(
          "expected %s at byte %d, found %s"
              .formatted(
                  wanted == JsonToken.START_ARRAY ? "a JSON array" : "a JSON object",
                  parser.currentTokenLocation().getByteOffset(),
                  parser.currentToken()));
    }
  }

  public static void write(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.writeNull();
    } else if (value instanceof JsonObject object) {
      write(out, object.values());
    } else if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeFieldName(entry.getKey().toString());
        write(out, entry.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof Collection<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        write(out, item);
      }
      out.writeEndArray();
    } else if (value instanceof Digits digits) {
      out.writeNumber(digits.text());
    } else if (value instanceof Number) {
      out.writeNumber(value.toString());
    } else if (value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else {
      out.writeString(value.toString());
    }
  }

  public static byte[] bytes(Object value) {
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(buffer)) {
      write(out, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return buffer.toByteArray();
  }

  /** Explains why a JSON file could not be read. */
  public static IcetugException failure(String location, Exception cause) {
    if (cause instanceof StreamConstraintsException limit) {
      return Limits.exceeded(location, limit.getOriginalMessage().replaceAll(", from `.*`", ""));
    }
    if (cause instanceof JsonParseException syntax) {
      String message = syntax.getOriginalMessage();
      return IcetugException.damaged(
          location,
          message.startsWith("Unexpected end-of-input")
              ? "it ends too early"
              : "it is not valid JSON near byte " + syntax.getLocation().getByteOffset());
    }
    return IcetugException.whileParsing(location, cause);
  }
}
