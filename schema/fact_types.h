/*
 * The one description of each kind of fact. Tables, views, merging, event import, export, the
 * JSON Schema and docs/facts.md are all derived from it.
 */
#ifndef SCHEMA_FACT_TYPES_H
#define SCHEMA_FACT_TYPES_H

#include "base/arena.h"

/* Larger than any real count, and small enough that millions of them add up without overflow. */
#define LARGEST_COUNT INT64_C(1000000000000)

enum field_kind {
    FIELD_TEXT,
    FIELD_NAME,    /* text that many facts share, stored once */
    FIELD_WORD,    /* a name in lower case; one of `words`, where those are given */
    FIELD_COUNT,   /* a whole number, not negative */
    FIELD_TOKENS,  /* a count that only grows: merging keeps the largest */
    FIELD_INTEGER, /* a whole number */
    FIELD_REAL,
    FIELD_FLAG,
    FIELD_LATCH, /* a flag that stays true: merging keeps true over false */
    FIELD_TIME,
    FIELD_SCALAR, /* any JSON value */
    FIELD_LIST    /* of text, or of objects with `members`; merging keeps the union */
};

struct field {
    const char *name;
    enum field_kind kind;
    const char *meaning;
    const char *const *words;    /* ends with NULL */
    const struct field *members; /* ends with a nameless one; items with an `id` merge by it */
    const char *item_view;       /* the SQL view with a row per item */
    /* Applied to the text, or to each of a list of texts, as it is read. May be NULL. */
    const char *(*normalise)(struct arena *arena, const char *text);
};

/* Every fact begins with these fields. Those of its type follow. */
enum common_field {
    FACT_ID,
    FACT_PROJECT,
    FACT_TIME,
    FACT_TIME_BASIS,
    FACT_ORDER,
    FACT_SOURCE_FILE,
    FACT_SOURCE_LINE,
    FACT_COMMON_FIELDS
};

enum {
    FACT_MOST_FIELDS = 54
};

struct fact_type {
    const char *name;
    const char *meaning;
    const struct field *fields;
    size_t own_field_count;
    bool spans_projects; /* its ids are unique across projects */
};

extern const struct field common_fields[FACT_COMMON_FIELDS];
extern const struct fact_type fact_types[];
extern const size_t fact_type_count;

/* The words of `time_basis`, from the best to the worst. */
extern const char *const time_bases[];
extern const char *const failure_causes[]; /* ends with NULL */

/* NULL if there is no such type. */
const struct fact_type *fact_type_find(const char *name);

static inline size_t fact_field_count(const struct fact_type *type)
{
    return FACT_COMMON_FIELDS + type->own_field_count;
}

static inline const struct field *fact_field(const struct fact_type *type, size_t index)
{
    return index < FACT_COMMON_FIELDS ? &common_fields[index]
                                      : &type->fields[index - FACT_COMMON_FIELDS];
}

/* Whether it is the results of a test run, which are stored apart: see test_results.h. */
bool field_is_packed(const struct field *field);

/* -1 if the type has no such field. */
int fact_field_index(const struct fact_type *type, const char *name);

#endif
