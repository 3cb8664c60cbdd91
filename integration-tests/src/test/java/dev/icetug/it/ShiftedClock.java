package dev.icetug.it;

import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;

/**
 * A Java agent that sets the wall clock of its process back while a file exists. It reaches every
 * reading through {@code java.time}, and leaves the machine's clock alone.
 */
public final class ShiftedClock {
  /** S3 refuses a request whose time is more than 15 minutes off. */
  static final long SECONDS_BACK = 600;

  private static final String IS_BACK = "icetug.soak.clock-is-back";

  private ShiftedClock() {}

  /** The JVM option for a process whose clock follows {@code signal}. */
  static String option(Path signal) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.putValue("Premain-Class", ShiftedClock.class.getName());
    attributes.putValue("Can-Redefine-Classes", "true");
    Path jar = signal.resolveSibling("shifted-clock.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return "-javaagent:" + jar + "=" + signal;
  }

  public static void premain(String signal, Instrumentation classes) {
    Thread thread = new Thread(() -> follow(Path.of(signal), classes), "shifted-clock");
    thread.setDaemon(true);
    thread.start();
  }

  /** Changing the class takes a while, so a process whose clock is never moved is spared it. */
  private static void follow(Path signal, Instrumentation classes) {
    boolean installed = false;
    while (true) {
      boolean back = Files.exists(signal);
      if (back && !installed) {
        install(classes);
        installed = true;
      }
      System.setProperty(IS_BACK, Boolean.toString(back));
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  private static void install(Instrumentation classes) {
    byte[] shifted =
        new ByteBuddy()
            .redefine(Clock.class)
            .visit(Advice.to(Shift.class).on(named("currentInstant")))
            .make()
            .getBytes();
    try {
      classes.redefineClasses(new ClassDefinition(Clock.class, shifted));
    } catch (ClassNotFoundException | UnmodifiableClassException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Its code is copied to the end of the method behind {@code Instant.now()}. */
  static final class Shift {
    private Shift() {}

    @Advice.OnMethodExit
    @SuppressWarnings("UnusedVariable") // Assigning to the parameter replaces the result.
    static void apply(@Advice.Return(readOnly = false) Instant now) {
      if (Boolean.getBoolean(IS_BACK)) {
        now = now.minusSeconds(SECONDS_BACK);
      }
    }
  }
}
