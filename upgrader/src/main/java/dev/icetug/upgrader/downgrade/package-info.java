/** Builds a format 2 table from the heads of a format 3 table. */
package dev.icetug.upgrader.downgrade;
