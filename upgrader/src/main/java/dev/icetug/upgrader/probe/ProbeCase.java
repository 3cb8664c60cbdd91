package dev.icetug.upgrader.probe;

import dev.icetug.upgrader.engines.Feature;
import dev.icetug.upgrader.engines.ProbeCell;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A table, what an engine does to it, and the answers that must then come.
 *
 * @param writes the keys of the statements that change the table
 */
record ProbeCase(
    Feature feature,
    String name,
    Consumer<ProbeTable> fill,
    List<String> writes,
    List<Question> questions) {
  /** These have a form in format 2, which shows whether an engine has a statement at all. */
  private static final Set<Feature> ALSO_IN_FORMAT_2 =
      Set.of(Feature.FORMAT_3, Feature.DELETION_VECTORS, Feature.ROW_LEVEL_CHANGES);

  /** A statement of the dialect, any values that it takes, and its rows. */
  record Question(String key, Map<String, String> values, List<String> answer) {
    Question {
      answer = answer.stream().sorted().toList();
    }

    static Question of(String key, String... answer) {
      return new Question(key, Map.of(), List.of(answer));
    }

    /** The rows with these ids, as they were first written, and then the others. */
    static Question rows(String key, LongStream ids, String... others) {
      return new Question(
          key,
          Map.of(),
          Stream.concat(
                  ids.mapToObj(
                      id -> "%d | '%s' | %d".formatted(id, ProbeTable.regionOf(id), 10 * id)),
                  Stream.of(others))
              .toList());
    }
  }

  static ProbeCase reading(
      Feature feature, String name, Consumer<ProbeTable> fill, Question... questions) {
    return new ProbeCase(feature, name, fill, List.of(), List.of(questions));
  }

  boolean isWriting() {
    return !writes.isEmpty();
  }

  boolean existsInFormat2() {
    return ALSO_IN_FORMAT_2.contains(feature);
  }

  ProbeCell.Topic topic() {
    return new ProbeCell.Topic(feature, name, isWriting());
  }
}
