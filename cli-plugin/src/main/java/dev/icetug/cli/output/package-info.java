/** Internal: may change in any release. Rendering results. */
package dev.icetug.cli.output;
