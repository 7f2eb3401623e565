/* The rules of this analyzer, and what their findings have in common. */
#ifndef ANALYZE_TURN_LIMITS_DIAGNOSIS_H
#define ANALYZE_TURN_LIMITS_DIAGNOSIS_H

#include "analyze/turn_limits/runs.h"

/* Each looks at one series of a group: its runs on one clock. */
void find_dropped_limits(struct analysis *analysis, struct run_group *group,
                         const struct runs *series);
void find_conflated_limits(struct analysis *analysis, struct run_group *group,
                           const struct runs *series);

/* A finding about the group's affected runs, with its subject, cost, caveat and weight set. */
struct finding *diagnosis_begin(struct analysis *analysis, struct run_group *group,
                                const char *rule, const struct runs *affected);

/* Cites up to `most` runs that hit the limit, from the first on. */
void diagnosis_cite_hits(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, size_t most);

/* Cites the last run with a count. The note opens with `when`. */
void diagnosis_cite_last(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, const char *when);

/* Cites the attempt that shows the outer limit, preferring one that used it up. */
void diagnosis_cite_outer_limit(const struct analysis *analysis, struct finding *finding,
                                const struct runs *runs);

/* Turns against the limit, run by run. If `marked` is not NULL, those runs are shaded. */
struct chart *chart_turns(const struct analysis *analysis, const struct run_group *group,
                          const struct runs *series, const struct runs *marked,
                          const char *mark_text);

#endif
