/* Runs in their groups, and what a list of them shows. */
#include "analyze/load.h"
#include "analyze/policy/status.h"
#include "analyze/turn_limits/turn_limits.h"

static const double alike_ratio = 1.25;

const struct measure measure_of_turns = { "limited_run", "turn",       "turn", "",
                                          "Turns",       "Turn limit", false };
const struct measure measure_of_time = { "timed_run", "time",    "second",
                                         " s",        "Seconds", "Time limit in seconds",
                                         true };

static bool ended_early(const struct run *run)
{
    return text_is_one_of(run->outcome,
                          (const char *[]){ "timeout", "interrupted", "error", NULL });
}

/* A run may finish on its last turn, so an outcome counts for more than a comparison. */
static int64_t hit_by_other_signs(const struct run *run)
{
    if (text_equal(run->outcome, "max_turns") || text_equal(run->outcome, "success"))
        return text_equal(run->outcome, "max_turns");
    if (!is_known(run->used) || !is_known(run->limit) || run->outcome)
        return UNKNOWN;
    if (run->used < run->limit)
        return 0;
    return run->is_exact ? run->used <= run->limit + 1 : UNKNOWN;
}

void run_infer_hit(struct run *run)
{
    run->hit = known_or(run->hit, hit_by_other_signs(run));
    if (run->hit == 0 && !is_known(run->used) && ended_early(run))
        run->hit = UNKNOWN; /* it never had the chance */
}

bool run_was_stopped(const struct run *run)
{
    return run->hit == 1 && !text_equal(run->outcome, "success");
}

bool run_may_be_cut_off(const struct run *run)
{
    return run->hit == 1 || (!is_known(run->limit) && run->may_lack_turns &&
                             progress_of(run->attempt_status) != PROGRESS_DONE);
}

bool run_has_limit(const struct run *run)
{
    return is_known(run->limit) && run->limit_basis != LIMIT_FLOOR;
}

struct runs runs_slice(const struct runs *runs, size_t from, size_t to)
{
    return from < to ? (struct runs){ runs->items + from, to - from } : (struct runs){ 0 };
}

struct runs runs_latest(const struct runs *runs, size_t most)
{
    return runs_slice(runs, runs->count > most ? runs->count - most : 0, runs->count);
}

struct runs runs_where(const struct runs *runs, bool (*test)(const struct run *))
{
    struct runs kept = { 0 };

    for (size_t i = 0; i < runs->count; i++) {
        if (test(runs->items[i]))
            *ARRAY_PUSH(runs->items[i]->group->arena, &kept) = runs->items[i];
    }
    return kept;
}

bool runs_are_shown(const struct runs *runs)
{
    for (size_t i = runs->count; i-- > 0;) {
        if (runs->items[i]->is_shown)
            return true;
    }
    return false;
}

void runs_explain(const struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        runs->items[i]->is_explained = true;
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
            return run_has_limit(runs->items[i]) ? runs->items[i]->limit : UNKNOWN;
    }
    return UNKNOWN;
}

int64_t runs_usual_limit(const struct runs *runs)
{
    struct sample limits = { 0 };

    for (size_t i = 0; i < runs->count; i++) {
        if (run_has_limit(runs->items[i]))
            sample_add(runs->items[i]->group->arena, &limits, runs->items[i]->limit);
    }
    return sample_quantile(&limits, 0.501); /* the higher of two in the middle */
}

int64_t group_limit(const struct group *group)
{
    const struct runs recent =
        runs_latest(group->main_series, group->measure->is_time ? USUAL_RUNS : 0);
    int64_t limit = group->setting ? group->setting->mention->limit : runs_usual_limit(&recent);

    for (size_t clock = 0; clock < COUNT_OF(group->by_clock); clock++)
        limit = known_or(limit, runs_latest_limit(&group->by_clock[clock]));
    return limit;
}

bool limits_are_alike(int64_t a, int64_t b)
{
    if (!is_known(a) || !is_known(b))
        return a == b;
    return (double)a <= (double)b * alike_ratio && (double)b <= (double)a * alike_ratio;
}

struct advice runs_advice(struct arena *arena, const struct measure *measure,
                          const struct runs *runs)
{
    struct lifetime *lifetimes = arena_array(arena, runs->count, sizeof *lifetimes);
    size_t count = 0;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        const bool was_stopped = run_was_stopped(run);
        /* The Agent SDK counts the turn that it refused, and an upper bound stops at the limit. */
        const bool is_overcounted =
            is_known(run->limit) && run->used > run->limit &&
            (!run->is_exact || (was_stopped && run->used == run->limit + 1));
        const bool is_cut_off = was_stopped || ended_early(run) ||
                                text_equal(run->outcome, "unknown") ||
                                (measure->is_time && text_equal(run->outcome, "max_turns"));

        if (is_known(run->used))
            lifetimes[count++] =
                (struct lifetime){ is_overcounted ? run->limit : run->used, is_cut_off };
    }
    struct advice advice = advice_from(survival_estimate(arena, lifetimes, count), measure->unit);

    advice.symbol = measure->symbol;
    return advice;
}

static const struct column run_columns[] = {
    COLUMN(struct run, place),
    COLUMN(struct run, role),
    COLUMN(struct run, path),
    COLUMN(struct run, model),
    COLUMN(struct run, task),
    COLUMN(struct run, outcome),
    COLUMN(struct run, may_lack_turns),
    COLUMN(struct run, is_from_transcript),
    COLUMN(struct run, used),
    COLUMN(struct run, is_exact),
    COLUMN(struct run, hit),
    COLUMN(struct run, is_hit_inferred),
    COLUMN(struct run, duration_ms),
    COLUMN(struct run, tokens),
    COLUMN(struct run, cost_usd),
    COLUMN(struct run, epic),
    COLUMN(struct run, outer_limit),
    COLUMN(struct run, attempt_status),
    COLUMN(struct run, attempt_file),
    COLUMN(struct run, attempt_line),
    COLUMN_AS(struct run, commit, "\"commit\""),
    COLUMN_AS(struct run, limit, "allowed"),
    { 0 },
};

static void add_run(struct group *group, struct run *run)
{
    const struct analysis *analysis = group->analysis;

    run->group = group;
    run->is_shown = analysis->focus ? run->task && map_get(analysis->focus, run->task)
                                    : analysis_covers(analysis, run->place.time_ms);
    if (!group->measure->is_time)
        run_infer_hit(run);
    *ARRAY_PUSH(group->arena, &group->all) = run;
    *ARRAY_PUSH(group->arena, &group->by_clock[run->place.clock]) = run;
    if (run->is_shown)
        *ARRAY_PUSH(group->arena, &group->shown) = run;
    if (!group->main_series || group->by_clock[run->place.clock].count > group->main_series->count)
        group->main_series = &group->by_clock[run->place.clock];
}

static void describe(struct group *group, bool shares_path)
{
    const char *role = group->role;
    const char *path = group->path;
    const bool is_subagent = text_equal(path, "subagent");

    /* Runs from transcripts that do not say how they were started are mostly chats. */
    group->is_workflow = !is_subagent && (path || !FIRST(group->all)->is_from_transcript);
    group->name = analysis_name(group->analysis, group->project,
                                role && path ? arena_printf(group->arena, "%s (%s)", role, path)
                                             : text_or(role, text_or(path, "all runs")));
    group->where = path ? arena_printf(group->arena, " on the %s path", path) : "";
    if (role && is_subagent)
        group->where = arena_printf(group->arena, " for %s subagents", role);
    else if (role && (shares_path || !path))
        group->where = arena_printf(group->arena, " for %s runs%s", role, group->where);
}

static int largest_first(const void *a, const void *b)
{
    const struct group *left = *(struct group *const *)a;
    const struct group *right = *(struct group *const *)b;
    const int order = compare_integers((int64_t)right->shown.count, (int64_t)left->shown.count);

    return order ? order : strcmp(left->key, right->key);
}

int groups_load(struct analysis *analysis, const struct measure *measure, struct groups *groups,
                struct error *err)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct run) runs = { 0 };
    struct map by_key = { 0 };
    struct map roles_by_path = { 0 };
    const char *from = arena_printf(
        arena, "%s WHERE " OF_PROJECT " AND (:until IS NULL OR time_ms < :until)", measure->view);

    if (LOAD(analysis, &runs, run_columns, from, err) < 0)
        return -1;
    places_sort(runs.items, runs.count, sizeof *runs.items);
    for (size_t i = 0; i < runs.count; i++) {
        struct run *run = &runs.items[i];
        const char *project = run->place.project;
        const char *key = project_key(arena, project, project_key(arena, run->role, run->path));
        struct group *group = map_get(&by_key, key);

        if (!group) {
            group = *ARRAY_PUSH(arena, groups) = arena_alloc(arena, sizeof *group);
            *group = (struct group){ analysis, arena, measure, project, run->role, run->path, key };
            map_put(arena, &by_key, key, group);
            map_count(arena, &roles_by_path, project_key(arena, project, run->path));
        }
        add_run(group, run);
    }
    for (size_t i = 0; i < groups->count; i++) {
        const char *path = project_key(arena, groups->items[i]->project, groups->items[i]->path);

        describe(groups->items[i], *map_counter(arena, &roles_by_path, path) > 1);
    }
    ARRAY_SORT(groups, largest_first);
    return 0;
}
