/* Most agents state their limit only when it stops a run. That says much of the runs around it. */
#ifndef ANALYZE_TURN_LIMITS_INFERRED_H
#define ANALYZE_TURN_LIMITS_INFERRED_H

#include "analyze/turn_limits/runs.h"

/*
 * Fills in the limits of a series in which only stopped runs have one, or in which a
 * setting came after the first runs.
 */
void infer_limits(const struct runs *series);

#endif
