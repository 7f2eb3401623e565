/* A line for each nightly report, which outlives the report. */
#ifndef SCHEMA_NIGHTS_H
#define SCHEMA_NIGHTS_H

#include "schema/query.h"

struct night {
    const char *date;
    int64_t errors; /* open ones, like the next */
    int64_t warnings;
    const char *news;    /* the digest's headline; NULL if there was none */
    const char *figures; /* the key figures as they were shown, as JSON: {label: value} */
};

struct nights {
    struct night *items;
    size_t count;
    size_t capacity;
};

/* Oldest first. The scope is a project, or "" for all. */
int nights_load(sqlite3 *db, struct arena *arena, const char *scope, struct nights *nights,
                struct error *err);

/* Replaces the line of that date, but keeps its news if there is none now. */
int nights_save(sqlite3 *db, const char *scope, const struct night *night, struct error *err);

#endif
