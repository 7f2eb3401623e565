#include "analyze/turn_limits/runs.h"

#include "base/text.h"

static const char runs_sql[] = "SELECT " PLACE_COLUMNS(
    "r") ", r.role, r.path, r.task, r.attempt, r.\"commit\", r.outcome, r.turns,"
         " r.turns_basis, nullif(r.turn_limit, 0), r.limit_hit, r.duration_ms,"
         " nullif(ifnull(r.input_tokens, 0) + ifnull(r.cache_creation_tokens, 0)"
         "  + ifnull(r.cache_read_tokens, 0) + ifnull(r.output_tokens, 0), 0), r.cost_usd,"
         " a.round_limit, a.status, a.source_file, a.source_line"
         " FROM run AS r LEFT JOIN attempt AS a ON a.id = r.attempt AND a.project = r.project"
         " WHERE " IN_PROJECT("r") " AND (:until IS NULL OR r.time_ms < :until)";

static bool ended_early(const struct run *run)
{
    static const char *const outcomes[] = { "timeout", "interrupted", "error", NULL };

    return text_is_one_of(run->outcome, outcomes);
}

/* Where the record does not say. A run may finish on its last turn, so an outcome comes first. */
static int64_t infer_hit(const struct run *run)
{
    if (text_equal(run->outcome, "max_turns"))
        return 1;
    if (text_equal(run->outcome, "success"))
        return is_known(run->turns) && (run->is_exact || run->turns < run->limit) ? 0 : UNKNOWN;
    if (!is_known(run->turns) || !is_known(run->limit) || run->outcome)
        return UNKNOWN;
    if (run->turns < run->limit)
        return 0;
    return run->is_exact ? 1 : UNKNOWN;
}

static void take_run(struct query *query, struct arena *arena, struct run *run)
{
    run->place = place_take(query, arena);
    run->role = query_take_text(query, arena);
    run->path = query_take_text(query, arena);
    run->task = query_take_text(query, arena);
    run->attempt = query_take_text(query, arena);
    run->commit = query_take_text(query, arena);
    run->outcome = query_take_text(query, arena);
    run->turns = query_take_integer(query);
    const char *basis = text_or(query_peek_text(query), "exact");

    run->is_exact = text_equal(basis, "exact");
    if (text_equal(basis, "other_unit"))
        run->turns = UNKNOWN;
    run->limit = query_take_integer(query);
    run->hit = query_take_integer(query);
    run->hit = known_or(run->hit, infer_hit(run));
    if (run->hit == 0 && !is_known(run->turns) && ended_early(run))
        run->hit = UNKNOWN; /* it never had the chance */
    run->duration_ms = query_take_integer(query);
    run->tokens = query_take_integer(query);
    run->cost_usd = query_take_real(query);
    run->outer_limit = query_take_integer(query);
    run->attempt_status = query_take_text(query, arena);
    run->attempt_file = query_take_text(query, arena);
    run->attempt_line = query_take_integer(query);
}

static struct run_group *group_of(struct arena *arena, const struct run *run, struct map *by_key,
                                  struct run_groups *groups)
{
    const char *key =
        project_key(arena, run->place.project, project_key(arena, run->role, run->path));
    struct run_group *group = map_get(by_key, key);

    if (!group) {
        group = arena_alloc(arena, sizeof *group);
        *group = (struct run_group){ run->place.project, run->role, run->path, key };
        map_put(arena, by_key, key, group);
        *ARRAY_PUSH(arena, groups) = group;
    }
    return group;
}

static bool is_shown(const struct analysis *analysis, const struct run *run)
{
    if (analysis->tasks)
        return run->task && map_get(analysis->tasks, run->task);
    return analysis_covers(analysis, run->place.time_ms);
}

bool runs_are_shown(const struct analysis *analysis, const struct runs *runs)
{
    for (size_t i = runs->count; i-- > 0;) {
        if (is_shown(analysis, runs->items[i]))
            return true;
    }
    return false;
}

static int largest_first(const void *a, const void *b)
{
    const struct run_group *left = *(struct run_group *const *)a;
    const struct run_group *right = *(struct run_group *const *)b;
    const int order = compare_integers((int64_t)right->shown.count, (int64_t)left->shown.count);

    return order ? order : strcmp(left->key, right->key);
}

int run_groups_load(struct analysis *analysis, struct run_groups *groups, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, runs_sql);
    ARRAY(struct run) runs = { 0 };
    struct map by_key = { 0 };

    while (query_next(&query))
        take_run(&query, arena, ARRAY_PUSH(arena, &runs));
    places_sort(runs.items, runs.count, sizeof *runs.items);
    for (size_t i = 0; i < runs.count; i++) {
        const struct run *run = &runs.items[i];
        struct run_group *group = group_of(arena, run, &by_key, groups);

        *ARRAY_PUSH(arena, &group->all) = run;
        *ARRAY_PUSH(arena, &group->by_clock[run->place.clock]) = run;
        if (is_shown(analysis, run))
            *ARRAY_PUSH(arena, &group->shown) = run;
    }
    ARRAY_SORT(groups, largest_first);
    return query_close(&query, err);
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
    if (group->path)
        return arena_printf(analysis->arena, " on the %s path", group->path);
    return group->role ? arena_printf(analysis->arena, " for %s runs", group->role) : "";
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

const struct run *runs_last(const struct runs *runs)
{
    return runs->items[runs->count - 1];
}

struct rate runs_hit_rate(const struct runs *runs)
{
    struct rate rate = { 0 };

    for (size_t i = 0; i < runs->count; i++) {
        rate.hits += runs->items[i]->hit == 1;
        rate.total += is_known(runs->items[i]->hit);
    }
    return rate;
}

int64_t runs_latest_limit(const struct runs *runs)
{
    for (size_t i = runs->count; i-- > 0;) {
        if (is_known(runs->items[i]->limit))
            return runs->items[i]->limit;
    }
    return UNKNOWN;
}

static struct lifetime lifetime_of(const struct run *run)
{
    const bool was_stopped = run->hit == 1 && !text_equal(run->outcome, "success");
    /* The Agent SDK counts the turn that it refused. */
    const bool counts_refused_turn =
        was_stopped && is_known(run->limit) && run->turns == run->limit + 1;

    return (struct lifetime){
        .length = counts_refused_turn ? run->limit : run->turns,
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
