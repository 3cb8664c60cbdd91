/** Internal: may change in any release. Comparing and describing tables. */
package dev.icetug.verifier;
