/* Storing a test run, and remembering which files it was made of. */
#ifndef INGEST_JUNIT_RUN_H
#define INGEST_JUNIT_RUN_H

#include "ingest/formats/junit/context.h"
#include "ingest/formats/junit/report.h"

/* Gives the run's id, or NULL if it has no cases. A targeted run may have selected none, and is
 * stored. */
const char *run_put(struct import *import, const struct junit_report *report,
                    const struct run_context *context);

/* Notes in a file's record that the file, as it was at that mtime, belongs to the run. */
void run_remember(struct file_record *record, struct arena *arena, const char *id,
                  const struct run_context *context, int64_t mtime_ns);

/*
 * A file that has not been written since it was stored stays with its run, and the context only
 * fills that run's gaps: runners leave old reports lying beside new ones. False if it must be read,
 * with the context as it is left.
 */
bool run_revisit(struct import *import, struct run_context *context, int64_t mtime_ns,
                 bool is_part);

#endif
