package dev.icetug.core.location;

import java.util.ArrayList;
import java.util.List;

/**
 * Operations on locations as plain text. {@code URI} and Hadoop's {@code Path} both alter what they
 * parse, and readers match deletes to data files by string equality.
 */
public final class Locations {
  private Locations() {}

  /** The scheme as written, or the empty string for a bare path. */
  public static String scheme(String location) {
    for (int i = 0; i < location.length(); i++) {
      char c = location.charAt(i);
      if (c == ':') {
        return i + 1 == location.length() || location.charAt(i + 1) == '/'
            ? location.substring(0, i)
            : "";
      }
      if (!Character.isLetterOrDigit(c) && c != '+' && c != '-' && c != '.') {
        break;
      }
    }
    return "";
  }

  /** Where the path begins, after any scheme and authority. */
  public static int pathStart(String location) {
    int scheme = scheme(location).length();
    if (scheme == 0) {
      return 0;
    }
    if (!location.startsWith("//", scheme + 1)) {
      return scheme + 1;
    }
    int slash = location.indexOf('/', scheme + 3);
    return slash < 0 ? location.length() : slash;
  }

  public static String path(String location) {
    return location.substring(pathStart(location));
  }

  /** The host, bucket or service name, or the empty string. */
  public static String authority(String location) {
    int start = scheme(location).length() + 3;
    int end = pathStart(location);
    return end > start ? location.substring(start, end) : "";
  }

  public static boolean isRelative(String location) {
    return !location.startsWith("/") && scheme(location).isEmpty();
  }

  /** Drops trailing slashes. The root folder {@code /} becomes the empty string. */
  public static String trim(String location) {
    int end = location.length();
    int start = pathStart(location);
    while (end > start && location.charAt(end - 1) == '/') {
      end--;
    }
    return location.substring(0, end);
  }

  public static String join(String folder, String name) {
    return trim(folder) + "/" + name;
  }

  public static String name(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** The folder that holds a file, without a trailing slash unless it is a root. */
  public static String parent(String location) {
    int slash = location.lastIndexOf('/');
    int start = pathStart(location);
    if (slash < start) {
      return start == 0 ? "." : location;
    }
    return location.substring(0, slash == start ? slash + 1 : slash);
  }

  /**
   * A location and each folder above it, nearest first, without trailing slashes. The root comes
   * last.
   */
  public static List<String> upward(String location) {
    List<String> folders = new ArrayList<>(List.of(location));
    int root = pathStart(location);
    for (int slash = location.lastIndexOf('/');
        slash >= root;
        slash = location.lastIndexOf('/', slash - 1)) {
      folders.add(location.substring(0, slash));
    }
    return folders;
  }

  /** Whether a prefix without a trailing slash covers the location at a {@code /} boundary. */
  public static boolean covers(String prefix, String location) {
    return location.startsWith(prefix)
        && (location.length() == prefix.length() || location.charAt(prefix.length()) == '/');
  }

  /** Whether a {@code ..} segment could lead out of whatever the path is appended to. */
  public static boolean climbs(String path) {
    return path.contains("/../") || path.endsWith("/..");
  }

  /**
   * The path as its store resolves it. Filesystems, and S3 as Hadoop reaches it, drop empty and
   * {@code .} segments; under {@code s3://} Iceberg takes the key as it is written.
   */
  public static String storedPath(String location) {
    String tidy = path(location);
    if (location.startsWith("s3://")) {
      return tidy;
    }
    while (hasIdleSegment(tidy)) {
      tidy = tidy.replace("//", "/").replace("/./", "/");
    }
    return tidy;
  }

  /** Runs several times for each file of a table, where searching for a string is slow. */
  private static boolean hasIdleSegment(String path) {
    for (int slash = path.indexOf('/');
        slash >= 0 && slash + 1 < path.length();
        slash = path.indexOf('/', slash + 1)) {
      char next = path.charAt(slash + 1);
      if (next == '/' || (next == '.' && path.startsWith("/", slash + 2))) {
        return true;
      }
    }
    return false;
  }
}
