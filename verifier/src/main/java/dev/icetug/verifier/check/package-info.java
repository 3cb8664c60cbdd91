/** Says whether a table is whole by itself, with nothing to compare it with. */
package dev.icetug.verifier.check;
