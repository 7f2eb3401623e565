/* Test runs and reviews that state no time: two of them can be the same bytes. */
#ifndef INGEST_FORMATS_UNDATED_H
#define INGEST_FORMATS_UNDATED_H

#include "ingest/import.h"

/* What tells equal ones apart. Each part may be NULL or UNKNOWN. */
struct circumstances {
    const char *commit;
    const char *detail; /* a test run's scope, or a review's thread */
    int64_t time_ms;
};

/* The time that --time gave the source, or UNKNOWN. */
int64_t undated_flag_time(const struct import *import);

/* Lets a time that --time gave the source on an earlier import hold. It may be UNKNOWN. */
void undated_keep_flag_time(struct import *import, int64_t time_ms);

/* Those of a review's file. If it has not been written again, later flags only fill gaps. */
struct circumstances undated_review_circumstances(struct import *import);

/*
 * A fact whose id is the prefix and a hash of its content and circumstances. It replaces the ids
 * that it would have if fewer of those were known, so a copy without them is no second fact.
 */
struct fact undated_fact(struct arena *arena, const char *type_name, const char *prefix,
                         uint64_t content_hash, struct circumstances known);

#endif
