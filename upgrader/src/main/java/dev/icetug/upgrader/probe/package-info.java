/** Tries format 3 on real engines, with tables whose answers are known. */
package dev.icetug.upgrader.probe;
