#include "analyze/policy/plan.h"

const char *const split_names[] = { NULL, "no", "advised", "required" };
const char *const plan_review_names[] = { NULL, "quick", "deep" };

static bool takes_at_least(struct plan_size size, int64_t hours)
{
    return is_known(size.minutes) && size.minutes / 60 >= hours;
}

enum split plan_split(const struct planning_settings *rules, struct plan_size size)
{
    if (!is_known(size.minutes))
        return SPLIT_UNKNOWN;
    if (takes_at_least(size, rules->split_hours))
        return SPLIT_REQUIRED;
    if (!takes_at_least(size, rules->advise_split_hours))
        return SPLIT_NO;
    return size.components >= rules->split_components ? SPLIT_REQUIRED : SPLIT_ADVISED;
}

enum plan_review plan_review(const struct planning_settings *rules, struct plan_size size)
{
    if (takes_at_least(size, rules->deep_review_hours) ||
        size.components >= rules->deep_review_components)
        return PLAN_REVIEW_DEEP;
    return is_known(size.minutes) ? PLAN_REVIEW_QUICK : PLAN_REVIEW_UNKNOWN;
}

int64_t plan_part_count(const struct planning_settings *rules, struct plan_size size)
{
    const int64_t hours = larger(smaller_known(rules->advise_split_hours, rules->split_hours), 1);

    if (plan_split(rules, size) < SPLIT_ADVISED)
        return 0;
    return size.components > 1 ? size.components : larger(size.minutes / 60 / hours + 1, 2);
}

const char *plan_part_id(struct arena *arena, const char *task_id, int64_t number)
{
    return arena_printf(arena, "%s-F%" PRId64, task_id, number);
}
