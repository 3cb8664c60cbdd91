/**
 * The Java API of icetug. Start with {@link dev.icetug.api.TableMover}. What is public here keeps
 * working in later releases; every other package is internal.
 */
package dev.icetug.api;
