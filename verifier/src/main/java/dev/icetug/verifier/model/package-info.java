/** Internal: may change in any release. The verifier's reading of metadata and manifests. */
package dev.icetug.verifier.model;
