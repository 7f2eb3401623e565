/*
 * Facts that list others under `replaces`, for the store. A replaced fact is not kept, and its
 * heir gets the same from it whichever of the two came first. An id that may stand for
 * several things, as a component's bare name does, is replaced only where the facts agree.
 */
#ifndef SCHEMA_HEIRS_H
#define SCHEMA_HEIRS_H

#include "schema/rows.h"
#include "schema/test_results.h"

struct heirs;

/* Both must outlive it. */
struct heirs *heirs_open(struct rows *rows, struct test_writer *tests);
void heirs_close(struct heirs *heirs);

bool heirs_apply_to(const struct fact_type *type);

/* Takes the place of rows_put for those types. 1 if it was kept, 0 if replaced, -1 on failure. */
int heirs_put(struct heirs *heirs, const struct fact *given, struct error *err);

#endif
