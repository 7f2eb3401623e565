/* One cause is one finding, also where two analyzers come upon it. */
#ifndef ANALYZE_CAUSES_H
#define ANALYZE_CAUSES_H

#include "analyze/analysis.h"

/*
 * The finding tells why these tasks went wrong. It takes the place of what an earlier analyzer
 * found under that rule about them alone, and repeats its title. Run by itself, either analyzer
 * reports.
 */
void finding_take_over(const struct analysis *analysis, struct finding *finding, const char *rule,
                       const struct map *tasks);

/* Whether an earlier analyzer's finding that needs action counts the task in its `cost.tasks`. */
bool task_is_lost_to_finding(const struct analysis *analysis, const char *project,
                             const char *task);

#endif
