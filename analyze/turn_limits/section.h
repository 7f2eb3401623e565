/* The turn-limits section of the report, and its metrics. */
#ifndef ANALYZE_TURN_LIMITS_SECTION_H
#define ANALYZE_TURN_LIMITS_SECTION_H

#include "analyze/turn_limits/configured.h"

/* The groups' findings must have been made. */
void turn_limits_add_section(struct analysis *analysis, const struct run_groups *groups,
                             const struct configured_limits *limits);

#endif
