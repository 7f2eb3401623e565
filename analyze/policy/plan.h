/* The workflow's rules for a plan: whether its task is split, and which review it gets. */
#ifndef ANALYZE_POLICY_PLAN_H
#define ANALYZE_POLICY_PLAN_H

#include "model/settings.h"

/* Either may be UNKNOWN. */
struct plan_size {
    int64_t minutes;
    int64_t components;
};

enum split {
    SPLIT_UNKNOWN, /* there is no estimate */
    SPLIT_NO,
    SPLIT_ADVISED,
    SPLIT_REQUIRED
};

enum plan_review {
    PLAN_REVIEW_UNKNOWN, /* at least a quick one; the missing estimate would decide */
    PLAN_REVIEW_QUICK,
    PLAN_REVIEW_DEEP
};

enum split plan_split(const struct planning_settings *rules, struct plan_size size);
enum plan_review plan_review(const struct planning_settings *rules, struct plan_size size);

/* As `--json` spells them; NULL for what is unknown. */
extern const char *const split_names[];
extern const char *const plan_review_names[];

/* One for each component if it has several, else as many as bring each under the advised size. */
int64_t plan_part_count(const struct planning_settings *rules, struct plan_size size);

/* "P1T4-F2" for the second part of P1T4. */
const char *plan_part_id(struct arena *arena, const char *task_id, int64_t number);

#endif
