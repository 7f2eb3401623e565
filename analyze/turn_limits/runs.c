#include "analyze/turn_limits/runs.h"

#include "analyze/turn_limits/configured.h"
#include "base/text.h"

static const double alike_ratio = 1.25;

static bool ended_early(const struct run *run)
{
    static const char *const outcomes[] = { "timeout", "interrupted", "error", NULL };

    return text_is_one_of(run->outcome, outcomes);
}

/* A run may finish on its last turn, so an outcome counts for more than a comparison. */
static int64_t hit_by_other_signs(const struct run *run)
{
    if (text_equal(run->outcome, "max_turns") || text_equal(run->outcome, "success"))
        return text_equal(run->outcome, "max_turns");
    if (!is_known(run->turns) || !is_known(run->limit) || run->outcome)
        return UNKNOWN;
    if (run->turns < run->limit)
        return 0;
    return run->is_exact ? run->turns <= run->limit + 1 : UNKNOWN;
}

void run_infer_hit(struct run *run)
{
    run->hit = known_or(run->hit, hit_by_other_signs(run));
    if (run->hit == 0 && !is_known(run->turns) && ended_early(run))
        run->hit = UNKNOWN; /* it never had the chance */
}

bool run_was_stopped(const struct run *run)
{
    return run->hit == 1 && !text_equal(run->outcome, "success");
}

int64_t run_known_limit(const struct run *run)
{
    return run->limit_basis == LIMIT_FLOOR ? UNKNOWN : run->limit;
}

const char *run_group_name(const struct analysis *analysis, const struct run_group *group)
{
    const char *name = text_or(group->role, text_or(group->path, "all runs"));

    if (group->role && group->path)
        name = arena_printf(analysis->arena, "%s (%s)", group->role, group->path);
    return analysis_name(analysis, group->project, name);
}

const char *run_group_where(const struct analysis *analysis, const struct run_group *group)
{
    if (group->role && text_equal(group->path, "subagent"))
        return arena_printf(analysis->arena, " for %s subagents", group->role);
    if (group->role && group->shares_path)
        return arena_printf(analysis->arena, " for %s runs on the %s path", group->role,
                            group->path);
    if (group->path)
        return arena_printf(analysis->arena, " on the %s path", group->path);
    return group->role ? arena_printf(analysis->arena, " for %s runs", group->role) : "";
}

const struct runs *run_group_main_series(const struct run_group *group)
{
    const struct runs *longest = &group->by_clock[0];

    for (size_t clock = 1; clock < COUNT_OF(group->by_clock); clock++) {
        if (group->by_clock[clock].count > longest->count)
            longest = &group->by_clock[clock];
    }
    return longest;
}

int64_t run_group_limit(const struct run_group *group)
{
    int64_t limit = group->setting ? group->setting->number : UNKNOWN;

    for (size_t clock = 0; clock < COUNT_OF(group->by_clock); clock++)
        limit = known_or(limit, runs_latest_limit(&group->by_clock[clock]));
    return limit;
}

void run_group_explain(struct arena *arena, struct run_group *group, const struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        map_add(arena, &group->explained, runs->items[i]->place.id);
}

bool run_group_has_explained(const struct run_group *group, const struct run *run)
{
    return map_get(&group->explained, run->place.id) != NULL;
}

struct runs runs_slice(const struct runs *runs, size_t from, size_t to)
{
    return (struct runs){ from < to ? runs->items + from : NULL, to - from };
}

struct runs runs_latest(const struct runs *runs, size_t most)
{
    return runs_slice(runs, runs->count > most ? runs->count - most : 0, runs->count);
}

const struct run *runs_first(const struct runs *runs)
{
    return runs->items[0];
}

const struct run *runs_last(const struct runs *runs)
{
    return runs->items[runs->count - 1];
}

bool run_is_shown(const struct analysis *analysis, const struct run *run)
{
    if (analysis->focus)
        return run->task && map_get(analysis->focus, run->task);
    return analysis_covers(analysis, run->place.time_ms);
}

bool runs_are_shown(const struct analysis *analysis, const struct runs *runs)
{
    for (size_t i = runs->count; i-- > 0;) {
        if (run_is_shown(analysis, runs->items[i]))
            return true;
    }
    return false;
}

struct rate runs_hit_rate(const struct runs *runs)
{
    struct rate rate = { 0 };

    for (size_t i = 0; i < runs->count; i++)
        rate_count_known(&rate, runs->items[i]->hit);
    return rate;
}

int64_t runs_latest_limit(const struct runs *runs)
{
    for (size_t i = runs->count; i-- > 0;) {
        if (is_known(runs->items[i]->limit))
            return run_known_limit(runs->items[i]);
    }
    return UNKNOWN;
}

bool limits_are_alike(int64_t a, int64_t b)
{
    if (!is_known(a) || !is_known(b))
        return a == b;
    return (double)a <= (double)b * alike_ratio && (double)b <= (double)a * alike_ratio;
}

static struct lifetime lifetime_of(const struct run *run)
{
    const bool was_stopped = run_was_stopped(run);
    /* The Agent SDK counts the turn that it refused, and an upper bound is no more than the limit.
     */
    const bool is_overcounted = is_known(run->limit) && run->turns > run->limit &&
                                (!run->is_exact || (was_stopped && run->turns == run->limit + 1));

    return (struct lifetime){
        .length = is_overcounted ? run->limit : run->turns,
        .is_cut_off = was_stopped || ended_early(run) || text_equal(run->outcome, "unknown"),
    };
}

struct survival runs_survival(struct arena *arena, const struct runs *runs)
{
    struct lifetime *lifetimes = arena_array(arena, runs->count, sizeof *lifetimes);
    size_t count = 0;

    for (size_t i = 0; i < runs->count; i++) {
        if (is_known(runs->items[i]->turns))
            lifetimes[count++] = lifetime_of(runs->items[i]);
    }
    return survival_estimate(arena, lifetimes, count);
}
