package dev.icetug.upgrader.engines;

import dev.icetug.core.TypedText;
import dev.icetug.core.storage.SeekableInput;
import dev.icetug.core.storage.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads the CSV of engines that use a table, as people and spreadsheets save it. */
public final class Inventory {
  private static final List<String> COLUMNS = List.of("name", "engine", "version", "access");
  private static final Pattern DATE =
      Pattern.compile(
          "(?i)\\d{4}-\\d\\d-\\d\\d.*|\\d+/\\d+(/\\d+)?|\\d+\\.\\d+\\.\\d{4}|0\\d\\.\\d+.*|\\d+[-."
              + " ]+\\p{L}{3}\\.?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-."
              + " ]+\\d+|[3-5]\\d{4}");
  private static final Pattern READS = Pattern.compile("r|ro|read(s|er|[ _-]?only)?");
  private static final Pattern WRITES = Pattern.compile("w|rw|write[sr]?|read\\W*(and )?write");

  private final String file;
  private final List<String> header;

  private Inventory(String file, List<String> header) {
    this.file = file;
    this.header = header;
  }

  public static List<AccessPath> read(Storage storage, String file) {
    TypedText.requireFile(storage, file);
    List<String> lines;
    try (SeekableInput in = storage.open(file);
        BufferedReader text = TypedText.open(in)) {
      lines = text.lines().toList();
    } catch (IOException e) {
      throw storage.failure("read", file, e);
    }
    for (int line = 0; line < lines.size(); line++) {
      for (char separator : ",;\t|".toCharArray()) {
        List<String> cells =
            Stream.of(lines.get(line).split(Pattern.quote(String.valueOf(separator)), -1))
                .map(cell -> folded(cell.replace("\"", "")))
                .toList();
        if (cells.size() > 1 && cells.contains("engine")) {
          return new Inventory(file, cells)
              .paths(line + 1, separator, String.join("\n", lines.subList(line + 1, lines.size())));
        }
      }
    }
    throw TypedText.badLine(
        file,
        1,
        "neither this line nor a later one is the header. Save the file as CSV, with the columns "
            + String.join(",", COLUMNS));
  }

  private List<AccessPath> paths(long headerLine, char separator, String body) {
    COLUMNS.stream()
        .filter(column -> Collections.frequency(header, column) != 1)
        .forEach(
            column -> {
              throw TypedText.badLine(
                  file,
                  headerLine,
                  "the header needs one column \"%s\". The columns are %s"
                      .formatted(column, String.join(",", COLUMNS)));
            });
    Set<AccessPath> paths = new LinkedHashSet<>();
    long line = headerLine + 1;
    CSVFormat format =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(separator)
            .setIgnoreSurroundingSpaces(separator != '\t')
            .get();
    try (CSVParser parser = CSVParser.parse(body, format)) {
      for (CSVRecord record : parser) {
        List<String> cells = record.stream().map(TypedText::strip).toList();
        if (!isFiller(cells)) {
          paths.add(path(line, cells));
        }
        line = headerLine + 1 + parser.getCurrentLineNumber();
      }
    } catch (IOException | UncheckedIOException e) {
      throw TypedText.badLine(file, line, "a quote is out of place or never closed. Correct it");
    }
    if (paths.isEmpty()) {
      throw TypedText.badLine(
          file, headerLine, "no engine follows the header. Add a row for each reader and writer");
    }
    return List.copyOf(paths);
  }

  /**
   * A line that begins with # is a comment unless it has a row's cells, since a missed engine could
   * be the one that blocks.
   */
  private boolean isFiller(List<String> cells) {
    return cells.stream().allMatch(String::isEmpty)
        || cells.stream().map(Inventory::folded).toList().containsAll(COLUMNS)
        || (cells.get(0).startsWith("#") && cell(cells, "access").isEmpty());
  }

  private AccessPath path(long line, List<String> cells) {
    String engine = cell(cells, "engine");
    String version = cell(cells, "version");
    String access = folded(cell(cells, "access"));
    TypedText.checkDecoded(file, line, engine + version + access);
    if (cells.stream().skip(header.size()).anyMatch(cell -> !cell.isEmpty())) {
      throw TypedText.badLine(
          file,
          line,
          "it has more cells than the header. Put quotes around a value that holds the separator");
    }
    if (engine.isEmpty()) {
      throw TypedText.badLine(file, line, "it names no engine. Add one, or remove the line");
    }
    if (DATE.matcher(version).matches()) {
      throw TypedText.badLine(
          file,
          line,
          "the version \"%s\" looks like a date, which a spreadsheet may have made of it. Format the column as text and type it again"
              .formatted(version));
    }
    boolean writes = WRITES.matcher(access).matches();
    if (!writes && !READS.matcher(access).matches()) {
      throw TypedText.badLine(
          file, line, "the access is \"%s\". Give read or write".formatted(access));
    }
    String name = cell(cells, "name");
    return new AccessPath(
        name.isEmpty() ? "line " + line : name,
        engineName(engine),
        version.replaceAll("(?<=\\d),(?=\\d)", "."),
        writes);
  }

  private String cell(List<String> cells, String column) {
    int position = header.indexOf(column);
    return position < cells.size() ? cells.get(position) : "";
  }

  static String engineName(String typed) {
    return folded(typed).replaceFirst("^(amazon|aws|apache)\\h+", "");
  }

  private static String folded(String text) {
    return TypedText.strip(text).toLowerCase(Locale.ROOT);
  }
}
