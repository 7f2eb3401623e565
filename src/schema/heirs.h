/*
 * Facts that list others under `replaces`, for the store. A replaced fact is not kept, and its
 * heir gets the same from it whichever of the two came first.
 */
#ifndef SCHEMA_HEIRS_H
#define SCHEMA_HEIRS_H

#include "schema/rows.h"

struct heirs;

/* The rows must outlive it. */
struct heirs *heirs_open(struct rows *rows);
void heirs_close(struct heirs *heirs);

bool heirs_apply_to(const struct fact_type *type);

/* Takes the place of rows_put for those types. */
int heirs_put(struct heirs *heirs, const struct fact *given, struct error *err);

#endif
