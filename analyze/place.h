/* Where a fact stands, in time and in its file, and the order of facts that follows from it. */
#ifndef ANALYZE_PLACE_H
#define ANALYZE_PLACE_H

#include "schema/query.h"

/* Facts are ordered only against those on the same clock. */
enum clock {
    CLOCK_DATED, /* a recorded time, --time, or a commit's */
    CLOCK_MTIME,
    CLOCK_NONE
};

struct place {
    const char *project;
    const char *id;
    int64_t time_ms;
    enum clock clock;
    bool is_upper_bound; /* the time is that of a commit or a file, so it happened by then */
    int64_t order;
    const char *file;
    int64_t line;
    int64_t sort_ms; /* set by places_sort */
};

/* The columns that place_take reads, of the view with this alias. */
#define PLACE_COLUMNS(view)                                                                        \
    view ".project, " view ".id, " view ".time_ms, " view ".time_basis, " view ".\"order\", " view \
         ".source_file, " view ".source_line"

struct place place_take(struct query *query, struct arena *arena);

/*
 * Sorts structs whose first member is a place: by clock, time, `order`, file name and line.
 * Files whose mtimes lie within a minute were probably copied together, and go by name.
 */
void places_sort(void *items, size_t count, size_t size);

/* As places_sort, within each project. */
void places_sort_by_project(void *items, size_t count, size_t size);

/* Among items so sorted, the index after the last one of the project of the item at first. */
size_t places_of_project(const void *items, size_t first, size_t count, size_t size);

/* The order of two places that have been sorted together. */
int place_compare(const struct place *a, const struct place *b);

/* Its time if the fact itself recorded that, and not a commit or a file; else UNKNOWN. */
int64_t place_recorded_ms(const struct place *place);

static inline bool place_has_own_time(const struct place *place)
{
    return is_known(place_recorded_ms(place));
}

/* "on 2026-03-09", "by 2026-03-09" for an upper bound, or "in run-4.log" without a date. */
const char *place_when(struct arena *arena, const struct place *place);

/* The date alone, or NULL if it has none to trust. */
const char *place_date(struct arena *arena, const struct place *place);

/* A map key for an id within a project. */
const char *project_key(struct arena *arena, const char *project, const char *id);

#endif
