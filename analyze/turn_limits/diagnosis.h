/* The rules of this analyzer, and what their findings have in common. */
#ifndef ANALYZE_TURN_LIMITS_DIAGNOSIS_H
#define ANALYZE_TURN_LIMITS_DIAGNOSIS_H

#include "analyze/turn_limits/advice.h"
#include "analyze/turn_limits/drop.h"

enum {
    MOST_RUNS_CITED = 10
};

/* Healthy workflows were seen to hit their limit in 13% of runs. */
#define HEALTHY_HIT_SHARE 0.15

/* Every search for a change that was made, since among many, some find one by chance. */
struct scans {
    ARRAY(double) p;
    ARRAY(struct finding *) findings; /* of each, or NULL */
};

/* Gives each finding its `q`, and makes those that chance could explain suspected. */
void scans_weigh(struct arena *arena, struct scans *scans);

/* The rules, in the order in which they must run. A series is a group's runs on one clock. */
void find_incomplete_fixes(struct analysis *analysis, const struct run_groups *groups,
                           const struct drops *drops, const struct drop *drop);
void report_drop(struct analysis *analysis, const struct drop *drop);
void find_conflated_limits(struct analysis *analysis, struct run_group *group,
                           const struct runs *series);
void find_unenforced_limit(struct analysis *analysis, struct run_group *group,
                           const struct runs *series);
void find_rising_hits(struct analysis *analysis, struct run_group *group, const struct runs *series,
                      struct scans *scans);
void find_low_limit(struct analysis *analysis, struct run_group *group);

/* It hit the limit; or no limit is on record, and it failed in a way that one would explain. */
bool run_may_be_cut_off(const struct run *run);

/* A finding about the group's affected runs, with its subject, cost, caveat and weight set. */
struct finding *diagnosis_begin(struct analysis *analysis, struct run_group *group,
                                const char *rule, const struct runs *affected);

/* The same where the first affected run is only an estimate, so that `key` must make the id. */
struct finding *diagnosis_begin_keyed(struct analysis *analysis, struct run_group *group,
                                      const char *rule, const struct runs *affected,
                                      const char *key);

/* The same for a state and not an event: its id lasts while the limit does. There may be no runs.
 */
struct finding *diagnosis_begin_lasting(struct analysis *analysis, struct run_group *group,
                                        const char *rule, const struct runs *affected,
                                        int64_t limit);

void diagnosis_add_drop_data(struct finding *finding, const struct drop *drop);

/* Call it after blame_explain. */
void diagnosis_add_leftovers(const struct analysis *analysis, struct finding *finding,
                             const struct blame *blame, bool is_after_fix);

/* Each note opens with `what`. */
void diagnosis_cite_run(const struct analysis *analysis, struct finding *finding,
                        const struct run *run, const char *what);

/* Cites the last run with a count. */
void diagnosis_cite_last(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, const char *what);

/* Cites up to `most` runs that may have been cut off, from the first on. */
void diagnosis_cite_hits(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, size_t most);

/* Cites the attempt that shows the outer limit, preferring one that used it up. */
void diagnosis_cite_outer_limit(const struct analysis *analysis, struct finding *finding,
                                const struct runs *runs);
void diagnosis_cite_setting(const struct analysis *analysis, struct finding *finding,
                            const struct run_group *group);

/* Turns against the limit, run by run. If `marked` is not NULL, those runs are shaded. */
struct chart *chart_turns(const struct analysis *analysis, const struct run_group *group,
                          const struct runs *series, const struct runs *marked,
                          const char *mark_text);

/* The share of runs that each limit would cut off. The current limit may be UNKNOWN. */
struct chart *chart_shortfall(const struct analysis *analysis, const struct run_group *group,
                              const struct advice *advice, int64_t current_limit);

#endif
