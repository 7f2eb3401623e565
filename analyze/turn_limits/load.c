/* Reading runs into their groups. */
#include "analyze/turn_limits/runs.h"
#include "base/text.h"

/* Codex has no turn limit, and Claude Code has none in a chat. */
static const char runs_sql[] = "SELECT " PLACE_COLUMNS(
    "r") ", coalesce(r.role, t.agent_type), r.path, r.model, r.task,"
         " r.\"commit\", r.outcome, r.failure_reason, t.agent IS NOT NULL, r.turns, r.turns_basis,"
         " nullif(r.turn_limit, 0), r.limit_hit, r.duration_ms,"
         " nullif(ifnull(r.input_tokens, 0) + ifnull(r.cache_creation_tokens, 0)"
         "  + ifnull(r.cache_read_tokens, 0) + ifnull(r.output_tokens, 0), 0), r.cost_usd,"
         " a.epic, a.round_limit, a.status, a.source_file, a.source_line"
         " FROM run AS r LEFT JOIN attempt AS a ON a.id = r.attempt AND a.project = r.project"
         " LEFT JOIN thread AS t ON t.id = r.thread"
         " WHERE " IN_PROJECT("r") " AND (:until IS NULL OR r.time_ms < :until)"
                                   " AND (r.limit_hit OR t.agent IS NULL OR (t.agent != 'codex' "
                                   "AND r.path IS NOT 'interactive'))";

static void take_run(struct query *query, struct arena *arena, struct run *run)
{
    run->place = place_take(query, arena);
    run->role = query_take_text(query, arena);
    run->path = query_take_text(query, arena);
    run->model = query_take_text(query, arena);
    run->task = query_take_text(query, arena);
    run->commit = query_take_text(query, arena);
    run->outcome = query_take_text(query, arena);
    run->failure_reason = query_take_text(query, arena);
    run->is_from_transcript = query_take_integer(query) == 1;
    run->turns = query_take_integer(query);
    const char *basis = text_or(query_peek_text(query), "exact");

    run->is_exact = text_equal(basis, "exact");
    if (text_equal(basis, "other_unit"))
        run->turns = UNKNOWN;
    run->limit = query_take_integer(query);
    run->hit = query_take_integer(query);
    run->duration_ms = query_take_integer(query);
    run->tokens = query_take_integer(query);
    run->cost_usd = query_take_real(query);
    run->epic = query_take_text(query, arena);
    run->outer_limit = query_take_integer(query);
    run->attempt_status = query_take_text(query, arena);
    run->attempt_file = query_take_text(query, arena);
    run->attempt_line = query_take_integer(query);
    run_infer_hit(run);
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
        struct run *run = &runs.items[i];
        struct run_group *group = group_of(arena, run, &by_key, groups);

        *ARRAY_PUSH(arena, &group->all) = run;
        *ARRAY_PUSH(arena, &group->by_clock[run->place.clock]) = run;
        if (run_is_shown(analysis, run))
            *ARRAY_PUSH(arena, &group->shown) = run;
    }
    for (size_t i = 0; i < groups->count; i++)
        groups->items[i]->shares_path = shares_path(groups, groups->items[i]);
    ARRAY_SORT(groups, largest_first);
    return query_close(&query, err);
}
