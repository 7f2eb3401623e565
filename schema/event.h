/* The event format: a fact as one JSON object. */
#ifndef SCHEMA_EVENT_H
#define SCHEMA_EVENT_H

#include "schema/field_json.h"

/*
 * Fills a fact from an event of a known type. Unknown fields are noted in the reader. Without
 * an `observed` member, the observation time is left UNKNOWN for the caller to supply.
 */
int event_to_fact(struct field_reader *reader, const struct fact_type *type, json_t *event,
                  struct fact *fact, struct error *err);

/* Writes one line, from which event_to_fact gets the same fact back. */
void event_write(FILE *out, const struct fact *fact);

/* The two halves of that. The first gives a new reference, and the second takes it over. */
json_t *event_of(const struct fact *fact);
void event_write_json(FILE *out, json_t *json, const struct fact *fact);

/* Whether the field stands under `source`. */
static inline bool event_nests_field(size_t index)
{
    return index == FACT_SOURCE_FILE || index == FACT_SOURCE_LINE;
}

#endif
