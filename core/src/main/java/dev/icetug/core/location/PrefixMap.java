package dev.icetug.core.location;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Replaces the longest prefix that covers a location, and leaves the rest of its text alone. */
public final class PrefixMap {
  /** A covered location, split after its prefix. {@code literal} is false for another spelling. */
  public record Match(Mapping mapping, String remainder, boolean literal) {
    public String mapped() {
      return mapping.to() + remainder;
    }
  }

  private record Candidate(String prefix, Mapping mapping, boolean literal, int depth) {}

  private final List<Mapping> mappings;
  private final LocationNormalizer normalizer;
  private final List<Candidate> candidates = new ArrayList<>();

  public PrefixMap(List<Mapping> mappings, LocationNormalizer normalizer) {
    this.mappings = mappings.stream().distinct().toList();
    this.normalizer = normalizer;
    for (Mapping mapping : this.mappings) {
      for (String prefix : normalizer.of(mapping.from())) {
        candidates.add(
            new Candidate(
                prefix, mapping, prefix.equals(mapping.from()), Locations.path(prefix).length()));
      }
    }
    candidates.sort(
        Comparator.comparingInt((Candidate candidate) -> -candidate.depth())
            .thenComparing(candidate -> !candidate.literal()));
  }

  /**
   * The folders above a file, each with the folder above its copy, from the mapped prefix down. A
   * folder that only the copy lies in, as side by side, is paired with the file's own.
   */
  public List<Mapping> foldersAbove(String file, String copy) {
    List<Mapping> folders = new ArrayList<>();
    Mapping mapping = match(file).map(Match::mapping).orElse(null);
    if (mapping == null) {
      return folders;
    }
    String root = Locations.trim(mapping.to());
    String from = Locations.parent(file);
    for (String to = Locations.parent(copy);
        Locations.covers(root, to);
        to = Locations.parent(to)) {
      folders.add(0, new Mapping(from, to));
      if (Locations.trim(to).equals(root)) {
        break;
      }
      if (Locations.name(from).equals(Locations.name(to))) {
        from = Locations.parent(from);
      }
    }
    return folders;
  }

  public List<Mapping> mappings() {
    return mappings;
  }

  public Optional<Match> match(String location) {
    for (Candidate candidate : candidates) {
      String prefix = candidate.prefix();
      // As text, "file:" covers "file://host/x" too; a prefix must reach the start of the path.
      if (Locations.covers(prefix, location)
          && (candidate.depth() > 0 || prefix.length() == Locations.pathStart(location))) {
        return Optional.of(
            new Match(
                candidate.mapping(), location.substring(prefix.length()), candidate.literal()));
      }
    }
    return Optional.empty();
  }

  /** A prefix that is mapped to itself leaves a location as it is spelled. */
  public Optional<String> map(String location) {
    return match(location)
        .map(
            match ->
                match.mapping().from().equals(match.mapping().to()) ? location : match.mapped());
  }

  public String mapOrKeep(String location) {
    return map(location).orElse(location);
  }

  /** The same rules from target to source. */
  public PrefixMap reversed(LocationNormalizer targetNormalizer) {
    return new PrefixMap(
        mappings.stream().map(mapping -> new Mapping(mapping.to(), mapping.from())).toList(),
        targetNormalizer);
  }

  /**
   * Whether a location belongs to a target prefix of this map, given its {@link #reversed} form.
   */
  public boolean isUnderTargetPrefix(PrefixMap reverse, String location) {
    Match target = reverse.match(location).orElse(null);
    if (target == null || Locations.climbs(target.remainder())) {
      return false;
    }
    // If a source prefix matches too, the longer one wins. On a tie, the location must use the
    // target's exact spelling.
    return match(location)
        .map(
            source ->
                source.remainder().length() == target.remainder().length()
                    ? target.literal()
                    : target.remainder().length() < source.remainder().length())
        .orElse(true);
  }

  /** Whether free text, such as a property value, names a place under a source prefix. */
  public boolean isMentionedIn(String text) {
    for (Mapping mapping : mappings) {
      // A target inside the source begins with the source's text, and is no mention of it.
      String rest =
          normalizer.contains(mapping.from(), mapping.to()) ? text.replace(mapping.to(), "") : text;
      for (String prefix : normalizer.of(mapping.from())) {
        if (!prefix.isEmpty() && mentions(rest, prefix)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean mentions(String text, String prefix) {
    for (int at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, at + 1)) {
      int end = at + prefix.length();
      if ((at == 0 || !isNamePart(text.charAt(at - 1)))
          && (end == text.length() || !isNamePart(text.charAt(end)))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isNamePart(char c) {
    return Character.isLetterOrDigit(c) || c == '-' || c == '_' || c == '.';
  }
}
