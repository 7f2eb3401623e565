/* How the plan of an epic or a checklist changed once work on it had begun. */
#ifndef ANALYZE_PLANNING_GROWTH_H
#define ANALYZE_PLANNING_GROWTH_H

#include "analyze/planning/tasks.h"

/* Of the latest plan: one that a commit mostly replaced is another plan. */
struct growth {
    const struct task_group *group;
    int64_t planned; /* when work began */
    struct planned_tasks added;
    int64_t reworded;
    int64_t dropped;
    int64_t regenerations;
};

/* Changes outside the analysis's window move the plan, and are not counted. */
struct growth growth_of(const struct analysis *analysis, const struct task_group *group);

#endif
