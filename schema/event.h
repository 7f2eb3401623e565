/* The event format: a fact as one JSON object. */
#ifndef SCHEMA_EVENT_H
#define SCHEMA_EVENT_H

#include "base/timestamp.h"
#include "schema/store.h"

struct field_reader {
    struct arena *arena;
    enum zone zone;         /* of times that name none */
    struct strings ignored; /* grows by a note for each unknown word and list member */
};

/*
 * Reads leniently: numbers and flags may be strings, words may have any letter case, and null,
 * "" and "n/a" leave the value unknown. Fails with the cause, such as "is not a number".
 */
int field_from_json(struct field_reader *reader, const struct field *field, const json_t *json,
                    struct value *value, struct error *err);

/* A new reference. The value must be known. */
json_t *field_to_json(const struct field *field, const struct value *value);

/*
 * Fills a fact from an event of a known type. Unknown fields are noted in the reader. Without
 * an `observed` member, the observation time is left UNKNOWN for the caller to supply.
 */
int event_to_fact(struct field_reader *reader, const struct fact_type *type, json_t *event,
                  struct fact *fact, struct error *err);

/* Writes one line, from which event_to_fact gets the same fact back. */
void event_write(FILE *out, const struct fact *fact);

/* The facts of one type as a JSON Lines table: events that have every key. */
int event_table_write(FILE *out, sqlite3 *db, const struct fact_type *type,
                      const struct fact_filter *filter, struct error *err);

/* The types that --type takes. */
struct strings event_table_names(struct arena *arena);

#endif
