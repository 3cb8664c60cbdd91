package dev.icetug.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** The markup of a self-contained page, with no scripts and nothing to fetch. */
public final class HtmlPage {
  private final StringBuilder html = new StringBuilder();

  HtmlPage(String title) {
    markup("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n")
        .markup("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n")
        .markup(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src"
                + " 'unsafe-inline'\">\n")
        .element("title", "", title)
        .markup("<style>\n" + style() + "</style>\n</head>\n<body>\n")
        .element("h1", "", title);
  }

  private static String style() {
    try (InputStream in = requireNonNull(HtmlPage.class.getResourceAsStream("report.css"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Only for constant text. */
  HtmlPage markup(String tags) {
    html.append(tags);
    return this;
  }

  /** All other text reaches the page through here. */
  HtmlPage element(String tag, String style, String text) {
    String escaped =
        Terminal.visible(text)
            .replace("&", "&amp;")
            .replace("<", "&lt;")
            .replace(">", "&gt;")
            .replace("\"", "&quot;")
            .replace("'", "&#39;");
    return markup(
        "<%s%s>%s</%s>\n"
            .formatted(tag, style.isEmpty() ? "" : " class=\"" + style + "\"", escaped, tag));
  }

  void table(String style, List<String> header, List<List<String>> rows) {
    table(style, header, rows, cell -> "");
  }

  /** {@code tone} gives the style of a cell from its text. */
  void table(
      String style, List<String> header, List<List<String>> rows, UnaryOperator<String> tone) {
    markup("<table class=\"" + style + "\">\n");
    row("th", header, cell -> "");
    rows.forEach(cells -> row("td", cells, tone));
    markup("</table>\n");
  }

  private void row(String tag, List<String> cells, UnaryOperator<String> tone) {
    if (!cells.isEmpty()) {
      markup("<tr>");
      cells.forEach(cell -> element(tag, tone.apply(cell), cell));
      markup("</tr>\n");
    }
  }

  String finish() {
    return html + "</body>\n</html>\n";
  }
}
