package dev.icetug.cli;

/** One command of the program. */
interface Subcommand {
  /** Does the work, prints the result and returns the exit code. */
  int run(Invocation invocation);
}
