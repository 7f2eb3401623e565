/* What the JUnit reports of one ingest share. The lock of the origins guards it. */
#ifndef INGEST_JUNIT_SHARED_H
#define INGEST_JUNIT_SHARED_H

#include "ingest/formats/junit/context.h"
#include "ingest/reading.h"

/* A report of one class or group. Which run it belongs to shows only when all have been seen. */
struct junit_part {
    struct file_record *record; /* of a file that was not imported, if the part is broken */
    struct provenance provenance;
    struct run_context context;
    const char *folder;
    const char *suite;
    int64_t mtime_ns;
    int64_t start_ms;
    int64_t end_ms;
};

/* Zeroed before use. */
struct junit_shared {
    struct arena arena;
    struct map checkouts; /* by their top */
    ARRAY(struct junit_part) parts;
    ARRAY(struct junit_part) broken_parts;
};

/* Whether runners give this name to one file among the many of a run. */
bool junit_is_part_name(const char *path);

/* Says that a file could not be read, so that the run around it is incomplete. */
void junit_add_broken_part(struct junit_shared *shared, struct file_record *record,
                           int64_t mtime_ns);

/* Joins the parts into runs and stores those. No other thread may be reading. */
void junit_join_parts(const struct reading *reading, struct arena *record_arena);

#endif
