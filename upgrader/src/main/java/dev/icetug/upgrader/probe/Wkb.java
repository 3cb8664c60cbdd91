package dev.icetug.upgrader.probe;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Shapes in little-endian well-known binary. A point is two numbers in a row, longitude first. */
final class Wkb {
  private static final int LINE = 2;
  private static final int POLYGON = 3;
  private static final int LARGEST = 1024;

  private Wkb() {}

  static byte[] line(double... points) {
    return bytes(withPoints(start(LINE), points));
  }

  static byte[] polygon(double[] outside, double[] hole) {
    return bytes(withPoints(withPoints(start(POLYGON).putInt(2), outside), hole));
  }

  private static ByteBuffer start(int kind) {
    return ByteBuffer.allocate(LARGEST).order(ByteOrder.LITTLE_ENDIAN).put((byte) 1).putInt(kind);
  }

  private static ByteBuffer withPoints(ByteBuffer shape, double[] points) {
    shape.putInt(points.length / 2);
    Arrays.stream(points).forEach(shape::putDouble);
    return shape;
  }

  private static byte[] bytes(ByteBuffer shape) {
    byte[] bytes = new byte[shape.flip().remaining()];
    shape.get(bytes);
    return bytes;
  }
}
