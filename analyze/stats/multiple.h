/* Allowing for the number of tests: among many series, some look changed by chance. */
#ifndef ANALYZE_STATS_MULTIPLE_H
#define ANALYZE_STATS_MULTIPLE_H

#include "base/arena.h"

/*
 * Replaces each p by its Benjamini-Hochberg adjustment, keeping their order. Pass every test that
 * was made, the quiet ones too. None may be NAN.
 */
void adjust_for_many(struct arena *arena, double *p, size_t count);

#endif
