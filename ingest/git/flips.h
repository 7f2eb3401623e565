/*
 * Most commits of a sprint status only change a status or two. Finding those in the text spares
 * parsing the whole file for each, which grows with the square of a project's age.
 */
#ifndef INGEST_GIT_FLIPS_H
#define INGEST_GIT_FLIPS_H

#include "ingest/git/version.h"

struct flip {
    struct fact *fact;  /* of the earlier version */
    const char *status; /* a constant */
};

struct flips {
    struct flip *items;
    size_t count;
    size_t capacity;
};

/* False if the texts differ in anything else. `earlier` was read from the first. */
bool flips_find(const struct version *earlier, const char *earlier_text, const char *later_text,
                struct arena *arena, struct flips *flips);

#endif
