/** Moves Iceberg views. */
package dev.icetug.migrator.view;
