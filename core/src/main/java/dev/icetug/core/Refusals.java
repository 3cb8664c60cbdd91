package dev.icetug.core;

import java.util.List;
import java.util.stream.Collectors;

/** Gathers reasons to refuse, so that one run reports them all. Safe for concurrent use. */
public final class Refusals {
  private static final int KEPT = 20;

  private final Samples<ErrorCode, String> samples = new Samples<>(KEPT, String::compareTo);

  public void add(ErrorCode code, String message) {
    samples.add(code, message);
  }

  /** Runs a step and notes its refusal, if any. A storage failure still ends the run at once. */
  public void attempt(Runnable step) {
    try {
      step.run();
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      add(e.code(), String.valueOf(e.getMessage()));
    }
  }

  public boolean isEmpty() {
    return samples.isEmpty();
  }

  /** Every reason so far, as one refusal for each code. */
  public List<IcetugException> all() {
    return samples.groups().stream().map(Refusals::describe).toList();
  }

  public void throwIfAny() {
    List<IcetugException> all = all();
    if (!all.isEmpty()) {
      throw combine(all);
    }
  }

  /** One refusal that carries the first code and every message. */
  public static IcetugException combine(List<IcetugException> refusals) {
    return new IcetugException(
        refusals.get(0).code(),
        refusals.stream().map(Throwable::getMessage).collect(Collectors.joining("\n")));
  }

  private static IcetugException describe(Samples.Group<ErrorCode, String> group) {
    long hidden = group.count() - group.samples().size();
    return new IcetugException(
        group.key(),
        String.join("\n", group.samples())
            + (hidden > 0 ? "\n... and " + hidden + " more of this kind." : ""));
  }
}
