/** Reaches engines over JDBC, each in its dialect. */
package dev.icetug.upgrader.sql;
