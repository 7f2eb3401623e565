/* One fact in memory. It only points at its text, which must live until the fact is stored. */
#ifndef SCHEMA_FACT_H
#define SCHEMA_FACT_H

#include <jansson.h>

#include "base/map.h"
#include "schema/fact_types.h"

enum value_form {
    VALUE_INTEGER, /* counts, flags and times */
    VALUE_REAL,
    VALUE_TEXT /* also scalars and lists, as canonical JSON */
};

struct value {
    bool is_known;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
    int64_t observed_ms; /* when it was last seen to hold; the later observation wins a merge */
};

struct fact {
    const struct fact_type *type;
    struct value values[FACT_MOST_FIELDS];
};

static inline enum value_form field_form(const struct field *field)
{
    switch (field->kind) {
    case FIELD_COUNT:
    case FIELD_TOKENS:
    case FIELD_INTEGER:
    case FIELD_FLAG:
    case FIELD_LATCH:
    case FIELD_TIME:
        return VALUE_INTEGER;
    case FIELD_REAL:
        return VALUE_REAL;
    default:
        return VALUE_TEXT;
    }
}

/* Naming a type or field that does not exist, or one of another kind, is a bug. */
struct fact fact_new(const char *type_name, const char *id);

/* NULL, blanks, UNKNOWN, NAN and what is out of range change nothing. Words must be lower case. */
void fact_set_text(struct fact *fact, const char *field_name, const char *text);
void fact_set_integer(struct fact *fact, const char *field_name, int64_t integer);
void fact_set_real(struct fact *fact, const char *field_name, double real);

/* Takes over the reference to a JSON array. */
void fact_set_list(struct fact *fact, const char *field_name, struct arena *arena, json_t *list);

/* NULL or UNKNOWN where the field is not recorded. */
const char *fact_text(const struct fact *fact, const char *field_name);
int64_t fact_integer(const struct fact *fact, const char *field_name);

/* What the store knows a fact by. `project` may be NULL. */
int64_t fact_identity_hash(const char *project, const char *id);

/* Says when all its values were observed. */
void fact_observe(struct fact *fact, int64_t time_ms);

/* The latest observation among its values. */
int64_t fact_observed(const struct fact *fact);

/* The values that were last observed before that, as {field: time}; NULL if there are none. */
json_t *fact_earlier_observations(const struct fact *fact);
void fact_restore_observations(struct fact *fact, int64_t latest_ms, const json_t *earlier);

/* Whether the field is merged by when it was observed. */
bool field_is_observed(const struct fact_type *type, size_t index);

/* Tells whether `into` changed. It may then point at the text of `from` or into the arena. */
bool fact_merge(struct fact *into, const struct fact *from, struct arena *arena);

/* Orders two values of a field. An unknown one comes first. */
int fact_compare_values(const struct field *field, const struct value *a, const struct value *b);

/* Copies what markers said of a run's ending into one that has none. False if they said nothing. */
bool fact_bequeath_ending(const struct fact *run, struct fact *bequest);

/*
 * Tells whether the fact changed. It then points into the arena. Names recur from fact to fact, so
 * those without a secret are remembered in the map, which grows in the same arena.
 */
bool fact_redact(struct fact *fact, struct arena *arena, struct map *clean_names);

#endif
