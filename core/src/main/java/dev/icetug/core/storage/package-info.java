/** Internal: may change in any release. Local, Hadoop and S3 storage. */
package dev.icetug.core.storage;
