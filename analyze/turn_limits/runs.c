/* Runs in their groups, and the limit that each of them had. */
#include "analyze/load.h"
#include "analyze/policy/status.h"
#include "analyze/turn_limits/turn_limits.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

static const double alike_ratio = 1.25;

const struct measure measure_of_turns = {
    .view = "limited_run",
    .name = "turn limit",
    .unit = "turn",
    .symbol = "",
    .plural = "Turns",
    .axis = "Turn limit",
    .dropped_rule = "turn-limit-dropped",
    .too_low_rule = "turn-limit-too-low",
};

const struct measure measure_of_time = {
    .view = "timed_run",
    .name = "time limit",
    .unit = "second",
    .symbol = " s",
    .plural = "Seconds",
    .axis = "Time limit in seconds",
    .dropped_rule = "time-limit-dropped",
    .too_low_rule = "time-limit-too-low",
    .is_time = true,
};

const char *measure_phrase(struct arena *arena, const struct measure *measure, int64_t amount)
{
    return arena_printf(arena, "%" PRId64 "%s", amount, measure->symbol);
}

void row_amount(struct row *row, const struct measure *measure, const char *key, const char *title,
                int64_t amount)
{
    if (!measure->is_time) {
        row_count(row, key, title, amount);
        return;
    }
    row_count(row, arena_printf(row->arena, "%s_ms", key), title,
              is_known(amount) ? amount * SECOND_MS : UNKNOWN);
    if (title && is_known(amount))
        row_reword(row, measure_phrase(row->arena, measure, amount));
}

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
    if (!is_known(run->used) || !is_known(run->limit) || run->outcome)
        return UNKNOWN;
    if (run->used < run->limit)
        return 0;
    return run->is_exact ? run->used <= run->limit + 1 : UNKNOWN;
}

/* Fills in `hit` where the record does not say but its outcome, turns and limit do. */
static void run_infer_hit(struct run *run)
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
    if (run->measure->is_time || (is_known(run->hit) && (run->hit == 1 || is_known(run->limit))))
        return run->hit == 1;
    const bool has_other_cause =
        run->failure_reason && !text_equal(run->failure_reason, "no_report");

    return !is_known(run->limit) && text_equal(run->outcome, "error") && !has_other_cause &&
           progress_of(run->attempt_status) != PROGRESS_DONE;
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
    int64_t limit = group->setting ? group->setting->number : group->usual_limit;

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

static int lowest_first(const void *a, const void *b)
{
    return compare_integers(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t runs_usual_limit(struct arena *arena, const struct runs *runs)
{
    ARRAY(int64_t) limits = { 0 };

    for (size_t i = 0; i < runs->count; i++) {
        if (is_known(run_known_limit(runs->items[i])))
            *ARRAY_PUSH(arena, &limits) = runs->items[i]->limit;
    }
    ARRAY_SORT(&limits, lowest_first);
    return limits.count > 0 ? limits.items[limits.count / 2] : UNKNOWN;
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
    /* The Agent SDK counts the turn that it refused, and an upper bound stops at the limit. */
    const bool is_overcounted = is_known(run->limit) && run->used > run->limit &&
                                (!run->is_exact || (was_stopped && run->used == run->limit + 1));

    return (struct lifetime){
        .length = is_overcounted ? run->limit : run->used,
        .is_cut_off = was_stopped || ended_early(run) || text_equal(run->outcome, "unknown") ||
                      (run->measure->is_time && text_equal(run->outcome, "max_turns")),
    };
}

struct survival runs_survival(struct arena *arena, const struct runs *runs)
{
    struct lifetime *lifetimes = arena_array(arena, runs->count, sizeof *lifetimes);
    size_t count = 0;

    for (size_t i = 0; i < runs->count; i++) {
        if (is_known(runs->items[i]->used))
            lifetimes[count++] = lifetime_of(runs->items[i]);
    }
    return survival_estimate(arena, lifetimes, count);
}

struct advice runs_advice(struct arena *arena, const struct measure *measure,
                          const struct runs *runs)
{
    struct advice advice = advice_from(runs_survival(arena, runs), measure->unit);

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
    COLUMN(struct run, failure_reason),
    COLUMN(struct run, is_from_transcript),
    COLUMN(struct run, used),
    COLUMN(struct run, is_exact),
    COLUMN(struct run, is_hit_inferred),
    COLUMN(struct run, duration_ms),
    COLUMN(struct run, tokens),
    COLUMN(struct run, cost_usd),
    COLUMN(struct run, epic),
    COLUMN(struct run, attempt_status),
    COLUMN(struct run, attempt_file),
    COLUMN(struct run, attempt_line),
    COLUMN_AS(struct run, commit, "\"commit\""),
    COLUMN_AS(struct run, limit, "allowed"),
    COLUMN_AS(struct run, hit, "limit_hit"),
    COLUMN_AS(struct run, outer_limit, "round_limit"),
    { 0 },
};

static struct run_group *group_of(struct arena *arena, const struct run *run, struct map *by_key,
                                  struct run_groups *groups)
{
    const char *key =
        project_key(arena, run->place.project, project_key(arena, run->role, run->path));
    struct run_group *group = map_get(by_key, key);

    if (!group) {
        group = arena_alloc(arena, sizeof *group);
        *group = (struct run_group){ run->place.project,    run->role, run->path, key, run->measure,
                                     .usual_limit = UNKNOWN };
        map_put(arena, by_key, key, group);
        *ARRAY_PUSH(arena, groups) = group;
    }
    return group;
}

static int largest_first(const void *a, const void *b)
{
    const struct run_group *left = *(struct run_group *const *)a;
    const struct run_group *right = *(struct run_group *const *)b;
    const int order = compare_integers((int64_t)right->shown.count, (int64_t)left->shown.count);

    return order ? order : strcmp(left->key, right->key);
}

static bool shares_path(const struct run_groups *groups, const struct run_group *group)
{
    for (size_t i = 0; group->path && i < groups->count; i++) {
        const struct run_group *other = groups->items[i];

        if (other != group && text_equal(other->path, group->path) &&
            text_equal(other->project, group->project))
            return true;
    }
    return false;
}

int run_groups_load(struct analysis *analysis, const struct measure *measure,
                    struct run_groups *groups, struct error *err)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct run) runs = { 0 };
    struct map by_key = { 0 };
    const char *from = arena_printf(
        arena, "%s WHERE " OF_PROJECT " AND (:until IS NULL OR time_ms < :until)", measure->view);

    if (LOAD(analysis, &runs, run_columns, from, err) < 0)
        return -1;
    places_sort(runs.items, runs.count, sizeof *runs.items);
    for (size_t i = 0; i < runs.count; i++) {
        struct run *run = &runs.items[i];

        run->measure = measure;
        struct run_group *group = group_of(arena, run, &by_key, groups);

        if (!measure->is_time)
            run_infer_hit(run);
        *ARRAY_PUSH(arena, &group->all) = run;
        *ARRAY_PUSH(arena, &group->by_clock[run->place.clock]) = run;
        if (run_is_shown(analysis, run))
            *ARRAY_PUSH(arena, &group->shown) = run;
    }
    for (size_t i = 0; i < groups->count; i++)
        groups->items[i]->shares_path = shares_path(groups, groups->items[i]);
    ARRAY_SORT(groups, largest_first);
    return 0;
}

static bool fits(const char *wanted, const char *actual)
{
    return !wanted || text_equal(wanted, actual);
}

static const struct limit_binding *binding_of(const struct analysis *analysis,
                                              const struct run_group *group)
{
    const struct limit_settings *settings = &analysis->settings->limits;

    for (size_t i = 0; i < settings->bindings.count; i++) {
        const struct limit_binding *binding = &settings->bindings.items[i];

        if (fits(binding->role, group->role) && fits(binding->path, group->path))
            return binding;
    }
    return NULL;
}

bool run_group_is_named(const struct analysis *analysis, const struct run_group *group,
                        const struct mention *setting)
{
    const struct limit_binding *binding = binding_of(analysis, group);
    const char *name = text_or(group->role, group->path);
    const char *base = path_base(setting->file);
    const char *key = setting->key;

    if (binding)
        return fits(binding->file, setting->file) &&
               (fits(binding->key, key) || text_equal(binding->key, key + strspn(key, "-")));
    /* As in "reviewer.max_turns", "REVIEWER_MAX_TURNS" or "agents/reviewer.md". */
    return name && (name_contains(key, name) ||
                    name_equals(arena_strndup(analysis->arena, base, strcspn(base, ".")), name));
}

/* Runs from transcripts that do not say how they were started are mostly chats. */
bool run_group_is_workflow(const struct run_group *group)
{
    return !text_equal(group->path, "subagent") &&
           (group->path || !runs_first(&group->all)->is_from_transcript);
}

static bool is_only_group(const struct analysis *analysis, const struct run_groups *groups,
                          const struct run_group *group)
{
    for (size_t i = 0; i < groups->count; i++) {
        const struct run_group *other = groups->items[i];

        if (other != group && run_group_is_workflow(other) &&
            analysis_repo(analysis, other->project))
            return false;
    }
    return run_group_is_workflow(group);
}

static bool is_keyed(const struct configured_limits *limits, const struct configured_limit *limit)
{
    return name_has_key(limit->mention->key, limits->keys);
}

/* The one that is named for the group, or else the only one for the only group. */
static struct configured_limit *candidate_for(const struct analysis *analysis,
                                              const struct configured_limits *limits,
                                              const struct run_groups *groups,
                                              const struct run_group *group)
{
    struct configured_limit *named = NULL;
    struct configured_limit *general = NULL;
    size_t named_count = 0;
    size_t general_count = 0;
    bool has_keys = false; /* which go before names that are only likely */

    for (size_t i = 0; i < limits->all.count; i++)
        has_keys = has_keys || is_keyed(limits, &limits->all.items[i]);
    for (size_t i = 0; i < limits->all.count; i++) {
        struct configured_limit *limit = &limits->all.items[i];

        if (!binding_of(analysis, group) && has_keys && !is_keyed(limits, limit))
            continue;
        if (run_group_is_named(analysis, group, limit->mention)) {
            named = limit;
            named_count++;
        } else if (file_kind_of(limit->mention->file) != FILE_AGENT) {
            general = limit;
            general_count++;
        }
    }
    if (named_count > 0 || binding_of(analysis, group))
        return named_count == 1 ? named : NULL;
    return general_count == 1 && is_only_group(analysis, groups, group) ? general : NULL;
}

/* Runs that show their limit must mostly agree with it. */
static bool is_borne_out(const struct configured_limits *limits,
                         const struct configured_limit *limit, const struct run_group *group)
{
    struct rate agreeing = { 0 };

    for (size_t i = 0; i < group->all.count; i++) {
        const struct run *run = group->all.items[i];
        const int64_t shown =
            known_or(run->limit, run_was_stopped(run) && run->is_exact ? run->used : UNKNOWN);
        const int64_t number = is_known(shown) ? configured_at(limits, limit, run->commit,
                                                               place_recorded_ms(&run->place))
                                               : UNKNOWN;

        agreeing.total += is_known(number);
        agreeing.hits += is_known(number) && number == shown;
    }
    if (agreeing.total > 0)
        return rate_share(agreeing) >= 0.8;
    if (!is_keyed(limits, limit))
        return false;
    /* With nothing to check it by, a limit in source code may be the product's own. */
    return !runs_first(&group->all)->is_from_transcript ||
           file_kind_of(limit->mention->file) != FILE_SOURCE ||
           text_starts_with(limit->mention->key, "--");
}

static void apply(const struct configured_limits *limits, const struct configured_limit *limit,
                  struct run_group *group)
{
    group->setting = limit;
    for (size_t i = 0; i < group->all.count; i++) {
        struct run *run = group->all.items[i];

        if (is_known(run->limit))
            continue;
        run->limit = configured_at(limits, limit, run->commit, place_recorded_ms(&run->place));
        run->limit_basis = LIMIT_CONFIGURED;
        /* A transcript without a marker does not say, whatever the count. */
        if (!run->is_from_transcript)
            run_infer_hit(run);
    }
}

/* A wrong join makes wrong findings, so any doubt means none. */
struct configured_limits run_groups_configure(const struct analysis *analysis,
                                              const struct run_groups *groups)
{
    const struct configured_limits limits =
        configured_load(analysis->arena, analysis->repo, &analysis->settings->limits.keys);

    for (size_t i = 0; i < groups->count; i++) {
        struct run_group *group = groups->items[i];
        struct configured_limit *limit = analysis_repo(analysis, group->project)
                                             ? candidate_for(analysis, &limits, groups, group)
                                             : NULL;

        if (!limit || !(binding_of(analysis, group) || is_borne_out(&limits, limit, group)))
            continue;
        apply(&limits, limit, group);
        strings_add(analysis->arena, &limit->governs, run_group_name(analysis, group));
    }
    return limits;
}

static bool goes_past(const struct run *run, int64_t limit)
{
    return run->is_exact && run->used > limit;
}

static void set_limit(struct run *run, int64_t limit, enum limit_basis basis)
{
    run->limit = limit;
    run->limit_basis = basis;
}

/*
 * The runs between two stopped ones. Each limit is taken to hold until a run goes past it; for
 * what is left, all that is known is the most that a run took.
 */
static void fill_gap(const struct runs *gap, int64_t limit_before, int64_t limit_after)
{
    size_t from = 0;
    size_t to = gap->count;
    int64_t most_used = UNKNOWN;

    while (is_known(limit_after) && to > 0 && !goes_past(gap->items[to - 1], limit_after))
        set_limit(gap->items[--to], limit_after, LIMIT_INFERRED);
    while (is_known(limit_before) && from < to && !goes_past(gap->items[from], limit_before))
        set_limit(gap->items[from++], limit_before, LIMIT_INFERRED);
    for (size_t i = from; i < to; i++)
        most_used = larger(most_used, gap->items[i]->is_exact ? gap->items[i]->used : UNKNOWN);
    for (size_t i = from; i < to; i++)
        set_limit(gap->items[i], most_used, LIMIT_FLOOR);
}

static int64_t limit_shown_by(const struct run *run)
{
    if (!run_was_stopped(run))
        return UNKNOWN;
    return known_or(run->limit, run->is_exact ? run->used : UNKNOWN);
}

/* Runs from before the first limit, if any went past it, had at least what they took. */
static void fill_before_setting(const struct runs *series)
{
    size_t count = 0;

    while (count < series->count && !is_known(series->items[count]->limit))
        count++;
    if (count == series->count)
        return;
    const struct runs earlier = runs_slice(series, 0, count);

    for (size_t i = 0; i < count; i++) {
        if (goes_past(earlier.items[i], series->items[count]->limit)) {
            fill_gap(&earlier, UNKNOWN, UNKNOWN);
            return;
        }
    }
}

static void infer_from_stops(const struct runs *series)
{
    int64_t limit_before = UNKNOWN;
    size_t gap_start = 0;

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];
        const int64_t limit = limit_shown_by(run);
        const struct runs gap = runs_slice(series, gap_start, i);

        if (!is_known(limit))
            continue;
        if (!is_known(run->limit))
            set_limit(run, limit, LIMIT_INFERRED);
        fill_gap(&gap, limit_before, limit);
        limit_before = limit;
        gap_start = i + 1;
    }
    const struct runs rest = runs_slice(series, gap_start, series->count);

    if (is_known(limit_before))
        fill_gap(&rest, limit_before, UNKNOWN);
}

/* Most agents state their limit only when it stops a run. That says much of the runs around it. */
void runs_infer_limits(const struct runs *series)
{
    for (size_t i = 0; i < series->count; i++) {
        if (is_known(series->items[i]->limit) && !run_was_stopped(series->items[i])) {
            fill_before_setting(series);
            return;
        }
    }
    infer_from_stops(series);
}
