/** Internal: may change in any release. Adds a dry run up to a plan. */
package dev.icetug.migrator.survey;
