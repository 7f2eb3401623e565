/* Changes that two lines of history both tell, as a branch and its squash do. */
#ifndef INGEST_GIT_REPEATS_H
#define INGEST_GIT_REPEATS_H

#include "ingest/writer.h"

/*
 * Keeps the first telling, which has the true times and every step, and lists the other under its
 * `replaces`. It goes by the stored changes alone, so it also holds for those of exports.
 */
int repeats_drop(struct writer *writer, struct error *err);

#endif
