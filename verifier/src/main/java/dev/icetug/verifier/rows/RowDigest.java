package dev.icetug.verifier.rows;

import dev.icetug.core.JsonObject;
import java.util.HexFormat;

/**
 * A digest of a multiset of rows: their number, and 128-bit sums of their hashes. A sum does not
 * depend on order and, unlike XOR, does not cancel duplicates.
 *
 * @param values over the table's columns
 * @param lineage over each row together with its id and last updated sequence number
 */
public record RowDigest(long rows, Sum values, Sum lineage) {
  public static final RowDigest EMPTY = new RowDigest(0, Sum.ZERO, Sum.ZERO);

  /** Two 64-bit sums, each wrapping by itself. */
  public record Sum(long high, long low) {
    static final Sum ZERO = new Sum(0, 0);

    Sum plus(Sum other) {
      return new Sum(high + other.high, low + other.low);
    }

    public String hex() {
      return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }

    static Sum parse(String hex) {
      return new Sum(
          HexFormat.fromHexDigitsToLong(hex, 0, 16), HexFormat.fromHexDigitsToLong(hex, 16, 32));
    }
  }

  public RowDigest plus(RowDigest other) {
    return new RowDigest(rows + other.rows, values.plus(other.values), lineage.plus(other.lineage));
  }

  /** Whether the rows are equal, leaving their lineage aside. */
  public boolean hasSameValues(RowDigest other) {
    return rows == other.rows && values.equals(other.values);
  }

  public JsonObject addTo(JsonObject json) {
    return json.put("rows", rows).put("digest", values.hex()).put("lineage_digest", lineage.hex());
  }

  public static RowDigest from(JsonObject json) {
    return new RowDigest(
        json.number("rows"),
        Sum.parse(json.text("digest")),
        Sum.parse(json.text("lineage_digest")));
  }
}
