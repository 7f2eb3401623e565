/* The turn-limits analyzer: gives runs their limits, and applies the rules in turn. */
#include "analyze/analyzers.h"
#include "analyze/turn_limits/diagnosis.h"
#include "analyze/turn_limits/inferred.h"
#include "analyze/turn_limits/section.h"
#include "base/text.h"

static const struct figure_kind hit_figure = { "Hit the turn limit", UNIT_SHARE, "finished run",
                                               LOWER_IS_BETTER, 10 };
static const struct figure_kind runs_figure = { "Runs under a limit", UNIT_COUNT, NULL,
                                                NEITHER_IS_BETTER, 60 };

static void count_figures(struct analysis *analysis, const struct run_groups *groups)
{
    struct arena *arena = analysis->arena;
    struct figure *hits = figures_add(arena, &analysis->figures, &hit_figure);
    struct figure *runs = figures_add(arena, &analysis->figures, &runs_figure);

    for (size_t i = 0; i < groups->count; i++) {
        for (size_t j = 0; j < groups->items[i]->all.count; j++) {
            const struct run *run = groups->items[i]->all.items[j];

            figure_count(arena, runs, &run->place, 1);
            if (is_known(run->hit))
                figure_count(arena, hits, &run->place, (double)run->hit);
        }
    }
}

/* Most subagents, and most chats of older versions, have no limit at all. */
static bool is_limited(const struct run_group *group)
{
    if (!runs_first(&group->all)->is_from_transcript || text_equal(group->path, "headless"))
        return true;
    return is_known(run_group_limit(group)) || runs_hit_rate(&group->all).hits > 0;
}

/* Runs that record only their success say nothing of a limit, and "0% hit it" would mislead. */
static bool rest_on_success_alone(const struct run_groups *groups)
{
    bool has_success = false;

    for (size_t i = 0; i < groups->count; i++) {
        for (size_t j = 0; j < groups->items[i]->all.count; j++) {
            const struct run *run = groups->items[i]->all.items[j];

            if (is_known(run->turns) || is_known(run->limit) || run_may_be_cut_off(run))
                return false;
            has_success = has_success || is_known(run->hit);
        }
    }
    return has_success;
}

static bool is_shown(const struct run_group *group)
{
    return group->shown.count > 0;
}

static void keep_groups(struct run_groups *groups, bool (*is_kept)(const struct run_group *))
{
    size_t kept = 0;

    for (size_t i = 0; i < groups->count; i++) {
        if (is_kept(groups->items[i]))
            groups->items[kept++] = groups->items[i];
    }
    groups->count = kept;
}

static void diagnose_drops(struct analysis *analysis, const struct run_groups *groups)
{
    struct drops drops = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        struct run_group *group = groups->items[i];

        for (size_t clock = 0; clock < COUNT_OF(group->by_clock); clock++) {
            infer_limits(&group->by_clock[clock]);
            drops_find(analysis, group, &group->by_clock[clock], &drops);
        }
    }
    for (size_t i = 0; i < drops.count; i++)
        find_incomplete_fixes(analysis, groups, &drops, &drops.items[i]);
    for (size_t i = 0; i < drops.count; i++)
        report_drop(analysis, &drops.items[i]);
}

static void diagnose_the_rest(struct analysis *analysis, const struct run_groups *groups)
{
    struct scans scans = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        struct run_group *group = groups->items[i];

        for (size_t clock = 0; clock < COUNT_OF(group->by_clock); clock++) {
            find_conflated_limits(analysis, group, &group->by_clock[clock]);
            find_unenforced_limit(analysis, group, &group->by_clock[clock]);
            find_rising_hits(analysis, group, &group->by_clock[clock], &scans);
        }
        find_low_limit(analysis, group);
    }
    scans_weigh(analysis->arena, &scans);
}

int analyze_turn_limits(struct analysis *analysis, struct error *err)
{
    struct run_groups groups = { 0 };
    struct configured_limits limits;

    if (run_groups_load(analysis, &groups, err) < 0)
        return -1;
    if (groups.count == 0)
        return 0;
    configured_load(analysis, &limits);
    configured_join(analysis, &limits, &groups);
    keep_groups(&groups, is_limited);
    if (!rest_on_success_alone(&groups))
        count_figures(analysis, &groups);
    else if (limits.all.count == 0)
        return 0;
    diagnose_drops(analysis, &groups);
    keep_groups(&groups, is_shown);
    diagnose_the_rest(analysis, &groups);
    if (groups.count > 0)
        turn_limits_add_section(analysis, &groups, &limits);
    return 0;
}
