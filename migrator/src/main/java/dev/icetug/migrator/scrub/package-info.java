/**
 * Checks a replica while it is kept current: its metadata often, its files by listing, and their
 * bytes against the proof. It only finds damage. The caller revokes the proof, and a move mends.
 */
package dev.icetug.migrator.scrub;
