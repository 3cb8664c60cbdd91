package dev.icetug.copy;

import dev.icetug.core.StoredFormat;
import dev.icetug.core.TypedText;
import dev.icetug.core.storage.SeekableInput;
import dev.icetug.core.storage.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads the rows of a file list, as a tool wrote it or as a spreadsheet saved it again. */
final class FileListReader {
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t');
  private static final int SNIFFED_CHARS = 64 << 10;

  /** One row, and the line on which it ends. */
  record Row(long line, String source, String target) {}

  private FileListReader() {}

  static void read(Storage storage, String file, Consumer<Row> rows) {
    try (SeekableInput in = storage.open(file);
        BufferedReader text = TypedText.open(in);
        CSVParser parser =
            CSVFormat.RFC4180
                .builder()
                .setDelimiter(delimiter(text))
                .setIgnoreSurroundingSpaces(true)
                .get()
                .parse(text)) {
      boolean inBody = false;
      long lastLine = 0;
      for (CSVRecord record : parser) {
        long line = lastLine + 1;
        lastLine = parser.getCurrentLineNumber();
        List<String> cells =
            record.stream().map(TypedText::strip).filter(cell -> !cell.isEmpty()).toList();
        cells.forEach(cell -> TypedText.checkDecoded(file, line, cell));
        // What precedes the first path is a title or a header.
        inBody |= cells.stream().anyMatch(cell -> cell.contains("/"));
        if (!inBody) {
          checkHeader(file, line, cells);
        } else if (!cells.isEmpty() && !cells.get(0).startsWith("#")) {
          rows.accept(row(file, line, cells));
        }
      }
    } catch (IOException | UncheckedIOException e) {
      throw StoredFormat.unreadable(
          file, e, "Put a path that holds a comma or a quote between quotes.");
    }
  }

  private static void checkHeader(String file, long line, List<String> cells) {
    if (cells.size() == 2 && cells.get(0).toLowerCase(Locale.ROOT).matches("(target|dest).*")) {
      throw TypedText.badLine(
          file,
          line,
          "the header puts the target first. Put the source path first and the target path second");
    }
    if (cells.size() > 2 || cells.stream().anyMatch(cell -> cell.matches("\\S+\\.\\w+"))) {
      throw TypedText.badLine(
          file,
          line,
          "it is neither a header nor two full paths. Write each row as source_path,target_path");
    }
  }

  private static Row row(String file, long line, List<String> cells) {
    if (cells.size() > 2) {
      throw TypedText.badLine(
          file,
          line,
          "it has %d fields, so it is ambiguous where the source path ends. Put each of the two paths between quotes"
              .formatted(cells.size()));
    }
    if (cells.size() < 2 || !cells.stream().allMatch(cell -> cell.contains("/"))) {
      throw TypedText.badLine(
          file, line, "it does not hold two paths. Write each row as source_path,target_path");
    }
    return new Row(line, cells.get(0), cells.get(1));
  }

  /**
   * The delimiter that is followed by a full path in the first row; a comma unless there is none.
   */
  private static char delimiter(BufferedReader text) throws IOException {
    char[] head = new char[SNIFFED_CHARS];
    text.mark(head.length);
    String first =
        new String(head, 0, Math.max(0, text.read(head)))
            .lines()
            .filter(line -> line.contains("/"))
            .findFirst()
            .orElse("");
    text.reset();
    for (char delimiter : DELIMITERS) {
      if (Pattern.compile(delimiter + "[\\h\"]*(/|\\w+:/)").matcher(first).find()) {
        return delimiter;
      }
    }
    return ',';
  }
}
