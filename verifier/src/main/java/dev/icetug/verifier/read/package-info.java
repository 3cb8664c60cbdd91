/** Internal: may change in any release. The verifier's reading of data and delete files. */
package dev.icetug.verifier.read;
