/* Rework: failed reviews in a row, and whether there are more as a context fills with tasks. */
#ifndef ANALYZE_REVIEWS_REWORK_H
#define ANALYZE_REVIEWS_REWORK_H

#include "analyze/reviews/reviews.h"

/* Failed reviews in a row in one context or, where contexts are not recorded, of one task. */
struct streak {
    struct place place; /* of the attempt that made it too long */
    const char *thread;
    const char *task;
    bool has_one_task;
    int64_t length;
    bool has_ended; /* in a pass, there or in another context */
};

/* One task's time in one context. */
struct stint {
    struct place place;
    int64_t tasks_before;
    bool is_reworked;
};

/* Each by project and then oldest first. */
struct rework {
    int64_t attempts;
    ARRAY(struct streak) streaks; /* those that call for a fresh context */
    ARRAY(struct stint) stints;
    bool has_tasks;
};

/* Keeps to the period and the focus of the analysis. */
int rework_load(struct analysis *analysis, struct rework *rework, struct error *err);

void rework_report(struct analysis *analysis, const struct rework *rework,
                   const struct subject_list *subjects, struct section *section, json_t *metrics);

/* What to say where there are no stints. */
extern const char rework_not_recorded[];

#endif
