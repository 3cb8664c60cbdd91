/** Internal: may change in any release. Locations as text, and their mappings. */
package dev.icetug.core.location;
