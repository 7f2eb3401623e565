/* The parts of the planning analyzer. Each adds its sentences, tables, findings and metrics. */
#ifndef ANALYZE_PLANNING_H
#define ANALYZE_PLANNING_H

#include "analyze/planning/tasks.h"

enum {
    PLANNING_MOST_FINDINGS = 5, /* of one rule */
    PLANNING_MOST_EVIDENCE = 8,
    PLANNING_MOST_NAMED = 3
};

struct planning {
    struct analysis *analysis;
    struct arena *arena;
    struct plans plans;
    struct planned_tasks shown;
    struct section *section;
    json_t *metrics;
    struct strings conclusions;
    struct strings unknowns; /* what is not recorded, and how to record it */
};

void planning_judge_estimates(struct planning *planning);
void planning_judge_splits(struct planning *planning);
void planning_judge_scope(struct planning *planning);
void planning_judge_checklists(struct planning *planning);
void planning_judge_skips(struct planning *planning);

/* The tasks all have an estimate and a time taken, and come with the worst overrun first. */
void planning_chart_estimates(struct planning *planning, const struct planned_tasks *tasks);

void planning_conclude(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);

/* The task's name, with its project where the report has several. */
const char *planning_name(const struct planning *planning, const struct planned_task *task);

/* "a, b and 4 more" */
const char *planning_names(const struct planning *planning, const struct planned_tasks *tasks);

/* An informative finding about the tasks, of which there must be some. It lists their ids. */
struct finding *planning_add_finding(struct planning *planning, const char *rule, const char *key,
                                     const struct planned_tasks *tasks);

/* Does nothing once the finding has evidence enough. */
void planning_cite(const struct planning *planning, struct finding *finding,
                   const struct planned_task *task, const char *note);

/* The time that a finished task took, in hundredths of its estimate; else UNKNOWN. */
int64_t task_percent_of_estimate(const struct planned_task *task);

/* "1.5×" for 150; NULL for UNKNOWN. */
const char *planning_factor(struct arena *arena, int64_t percent);

/* "6 h" for 360. */
const char *planning_minutes(struct arena *arena, int64_t minutes);

/* "estimated at 6 h with 3 components", for a size that has an estimate. */
const char *planning_size(struct arena *arena, struct plan_size size);

#endif
