/*
 * Merging two observations of one fact. Every rule picks a maximum in a total order, or a
 * union, so the result depends on neither the order nor the number of merges.
 */
#ifndef SCHEMA_MERGE_H
#define SCHEMA_MERGE_H

#include "schema/fact.h"

/* Tells whether `into` changed. It may then point at the text of `from` or into the arena. */
bool fact_merge(struct fact *into, const struct fact *from, struct arena *arena);

/* Orders two values of a field. An unknown one comes first. */
int fact_compare_values(const struct field *field, const struct value *a, const struct value *b);

#endif
