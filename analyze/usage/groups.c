#include "analyze/usage/groups.h"

#include "analyze/stats/stats.h"
#include "base/text.h"

const char *origin_name(enum origin origin)
{
    static const char *const names[ORIGIN_COUNT] = { "interactive", "headless", "subagent", NULL };

    return names[origin];
}

enum origin origin_parse(const char *name)
{
    enum origin origin = ORIGIN_INTERACTIVE;

    while (origin < ORIGIN_UNRECORDED && !text_equal(name, origin_name(origin)))
        origin++;
    return origin;
}

struct group group_empty(const char *project, const char *name)
{
    struct group group = { name, project, spend_nothing() };

    for (size_t origin = 0; origin < ORIGIN_COUNT; origin++)
        group.by_origin[origin] = spend_nothing();
    return group;
}

void group_add(struct group *group, enum origin origin, const struct spend *part)
{
    spend_add(&group->all, part);
    spend_add(&group->by_origin[origin], part);
}

struct group *groups_find(struct arena *arena, struct groups *groups, const char *key,
                          const char *project, const char *name)
{
    struct group *group = map_get(&groups->by_key, text_or(key, ""));

    if (!group) {
        group = arena_alloc(arena, sizeof *group);
        *group = group_empty(arena_strdup(arena, project), arena_strdup(arena, name));
        map_put(arena, &groups->by_key, arena_strdup(arena, text_or(key, "")), group);
        *ARRAY_PUSH(arena, groups) = group;
    }
    return group;
}

static int by_name(const void *a, const void *b)
{
    const struct group *left = *(const struct group *const *)a;
    const struct group *right = *(const struct group *const *)b;
    const int order = text_compare(left->name, right->name);

    return order ? order : text_compare(left->project, right->project);
}

static int dearest_first(const void *a, const void *b)
{
    const struct spend *left = &(*(const struct group *const *)a)->all;
    const struct spend *right = &(*(const struct group *const *)b)->all;
    const double left_cost = spend_is_priced(left) ? left->nanodollars : -1;
    const double right_cost = spend_is_priced(right) ? right->nanodollars : -1;
    int order = compare_reals(right_cost, left_cost);

    if (order == 0)
        order = compare_integers(spend_tokens(right), spend_tokens(left));
    return order ? order : by_name(a, b);
}

void groups_sort_by_cost(struct groups *groups)
{
    ARRAY_SORT(groups, dearest_first);
}

void groups_sort_by_name(struct groups *groups)
{
    ARRAY_SORT(groups, by_name);
}
