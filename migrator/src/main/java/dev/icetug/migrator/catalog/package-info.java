/** Internal: may change in any release. Catalog clients. */
package dev.icetug.migrator.catalog;
