#include "analyze/usage/timeline.h"

#include "base/timestamp.h"

struct hour {
    struct moment latest;
    struct spend spend;
};

static const struct figure_kind cost_figure = { "Cost", UNIT_DOLLARS, NULL, NEITHER_IS_BETTER, 15 };
static const struct figure_kind least_cost_figure = { "Cost, at least", UNIT_DOLLARS, NULL,
                                                      NEITHER_IS_BETTER, 15 };
static const struct figure_kind cache_figure = { "Input read from the cache", UNIT_SHARE, NULL,
                                                 NEITHER_IS_BETTER, 45 };

static bool share_an_hour(struct moment a, struct moment b)
{
    return a.time_ms / HOUR_MS == b.time_ms / HOUR_MS && a.is_dated == b.is_dated &&
           a.is_covered == b.is_covered;
}

static struct hour *hour_of(struct arena *arena, struct timeline *timeline, struct moment moment)
{
    char key[32];

    /* An hour that the period's edge cuts is kept in two parts, so the period's sum is exact. */
    snprintf(key, sizeof key, "%" PRId64 "%c%c", moment.time_ms / HOUR_MS,
             moment.is_dated ? 'd' : '-', moment.is_covered ? 'c' : '-');
    struct hour *hour = map_get(&timeline->by_key, key);

    if (!hour) {
        hour = arena_alloc(arena, sizeof *hour);
        *hour = (struct hour){ moment, spend_nothing() };
        map_put(arena, &timeline->by_key, arena_strdup(arena, key), hour);
        *ARRAY_PUSH(arena, &timeline->hours) = hour;
    }
    return hour;
}

void timeline_add(struct arena *arena, struct timeline *timeline, struct moment moment,
                  const struct spend *spend)
{
    if (!timeline->current || !share_an_hour(timeline->current->latest, moment))
        timeline->current = hour_of(arena, timeline, moment);
    struct hour *hour = timeline->current;

    hour->latest.time_ms = larger(hour->latest.time_ms, moment.time_ms);
    spend_add(&hour->spend, spend);
}

static int earliest_first(const void *a, const void *b)
{
    const struct moment *left = &(*(const struct hour *const *)a)->latest;
    const struct moment *right = &(*(const struct hour *const *)b)->latest;
    const int order = compare_integers(left->time_ms, right->time_ms);

    return order ? order : compare_integers(left->is_dated, right->is_dated);
}

void timeline_count_figures(struct analysis *analysis, struct timeline *timeline,
                            const struct spend *total)
{
    struct arena *arena = analysis->arena;
    struct figure *cost =
        figures_add(arena, &analysis->figures,
                    spend_cost_is_lower_bound(total) ? &least_cost_figure : &cost_figure);
    struct figure *cache = figures_add(arena, &analysis->figures, &cache_figure);

    /* Dollars round as they are added, so their order must not be that of the import. */
    ARRAY_SORT(&timeline->hours, earliest_first);
    for (size_t i = 0; i < timeline->hours.count; i++) {
        const struct moment *at = &timeline->hours.items[i]->latest;
        const struct spend *spend = &timeline->hours.items[i]->spend;
        const struct figure_sample dollars = { at->time_ms, at->is_dated, spend_usd(spend),
                                               spend->requests + spend->reported_runs };
        const struct figure_sample reads = { at->time_ms, at->is_dated, (double)spend->cache_read,
                                             spend->cacheable };

        if (spend_is_priced(spend))
            figure_count_many(arena, cost, dollars);
        if (spend->cacheable > 0)
            figure_count_many(arena, cache, reads);
    }
}
