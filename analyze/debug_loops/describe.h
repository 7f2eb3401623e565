/* A loop in words and in JSON, for the report and the check. */
#ifndef ANALYZE_DEBUG_LOOPS_DESCRIBE_H
#define ANALYZE_DEBUG_LOOPS_DESCRIBE_H

#include "analyze/debug_loops/streaks.h"

const char *loop_test_name(const struct streak *loop);

/* "test_b failed 5 times running in 18 min" */
const char *loop_headline(struct arena *arena, const struct streak *loop);

/* "A, B, A": a letter for each error signature, "?" where there is none. NULL if none has one. */
const char *loop_error_pattern(struct arena *arena, const struct streak *loop);

/* What the errors say of it, as a sentence; NULL if they are not recorded. */
const char *loop_cause(struct arena *arena, const struct streak *loop);

/* Cites its first failure and the one that made it stuck. */
void loop_cite(const struct analysis *analysis, struct finding *finding, const struct streak *loop);

void loop_to_json(struct arena *arena, const struct streak *loop, json_t *object);

#endif
