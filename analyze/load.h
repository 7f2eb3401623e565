/*
 * From the views to structs. A struct's columns are listed once, and give both the SELECT and
 * the reading of its rows:
 *
 *     static const struct column chunk_columns[] = {
 *         COLUMN(struct chunk, place),
 *         COLUMN(struct chunk, retries),
 *         COLUMN_AS(struct chunk, files, "files_created + files_modified"),
 *         { 0 },
 *     };
 *
 *     LOAD(analysis, &chunks, chunk_columns, "chunk WHERE " OF_PROJECT, err);
 */
#ifndef ANALYZE_LOAD_H
#define ANALYZE_LOAD_H

#include "analyze/analysis.h"

enum column_kind {
    COLUMN_TEXT,    /* null gives NULL */
    COLUMN_INTEGER, /* UNKNOWN */
    COLUMN_REAL,    /* NAN */
    COLUMN_BOOL,    /* false */
    COLUMN_PLACE    /* the common columns of a fact */
};

struct column {
    const char *sql; /* NULL ends a list */
    size_t offset;
    enum column_kind kind;
};

/* clang-format off */
#define COLUMN_AS(type, member, sql)                                          \
    { sql, offsetof(type, member), _Generic(((type *)0)->member,              \
        const char *: COLUMN_TEXT, int64_t: COLUMN_INTEGER, double: COLUMN_REAL, \
        bool: COLUMN_BOOL, struct place: COLUMN_PLACE) }
/* clang-format on */

#define COLUMN(type, member) COLUMN_AS(type, member, #member)

/* Selects the columns. `from` is all that follows FROM; :project, :since and :until are bound. */
struct query load_query(const struct analysis *analysis, const struct column *columns,
                        const char *from);

/* Reads the query's next row into the struct, with its text in the arena. False at the end. */
bool load_next(struct query *query, const struct column *columns, struct arena *arena, void *item);

/* Appends a zeroed struct to an ARRAY for each row, and fills it. */
#define LOAD(analysis, array, columns, from, err)                                        \
    load_all(analysis, columns, from,                                                    \
             (struct load_target){ &(array)->items, &(array)->count, &(array)->capacity, \
                                   sizeof *(array)->items },                             \
             err)

struct load_target {
    void *items; /* the address of the array's pointer */
    size_t *count;
    size_t *capacity;
    size_t size;
};

int load_all(const struct analysis *analysis, const struct column *columns, const char *from,
             struct load_target target, struct error *err);

#endif
