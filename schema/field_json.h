/* Single fields to and from JSON. */
#ifndef SCHEMA_FIELD_JSON_H
#define SCHEMA_FIELD_JSON_H

#include "base/error.h"
#include "base/timestamp.h"
#include "schema/fact.h"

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

#endif
