#include "analyze/debug_loops/attempts.h"

#include "base/text.h"

int64_t attempts_least(const struct loop_rule *rule)
{
    return smaller_known(rule->failures, SHORTEST_CYCLE);
}

struct query attempts_query(const struct analysis *analysis, const struct attempt_filter *filter,
                            const char *sql)
{
    struct query query = analysis_query(analysis, sql);

    query_bind_integer(&query, ":from", filter->from_ms);
    query_bind_integer(&query, ":to", filter->to_ms);
    return query;
}

static bool take_attempt(struct query *query, struct arena *arena, struct attempt *attempt)
{
    static const char *const passes[] = { "passed", "pass", "ok", "success", NULL };
    static const char *const failures[] = { "failed", "fail", "failure", "error", NULL };
    struct trial *trial = &attempt->trial;

    attempt->place = place_take(query, arena);
    attempt->task = query_take_text(query, arena);
    attempt->thread = query_take_text(query, arena);
    trial->is_command = query_peek_text(query) != NULL;
    trial->test = query_take_text(query, arena);
    trial->signature = query_take_text(query, arena);
    trial->time_ms = attempt->place.is_upper_bound ? UNKNOWN : attempt->place.time_ms;
    attempt->source = trial->is_command ? SOURCE_TRANSCRIPT : SOURCE_RECORDED;
    attempt->stream = arena_printf(arena, "%s\n%s\n%s\n%s", attempt_source_key(attempt->source),
                                   attempt->place.project, text_or(attempt->thread, ""),
                                   text_or(attempt->task, ""));
    const char *status = query_peek_text(query);

    trial->has_passed = text_is_one_of(status, passes);
    return trial->has_passed || text_is_one_of(status, failures);
}

int attempts_load_recorded(const struct analysis *analysis, const struct attempt_filter *filter,
                           struct attempts *attempts, struct error *err)
{
    struct query query =
        attempts_query(analysis, filter,
                       "SELECT " PLACE_COLUMNS(
                           "a") ", task, thread, operation, test, error_signature, status "
                                "FROM debug_attempt AS a WHERE " IN_PROJECT("a") " AND " IN_FILTER);

    while (query_next(&query)) {
        struct attempt attempt = { 0 };

        if (take_attempt(&query, analysis->arena, &attempt))
            *ARRAY_PUSH(analysis->arena, attempts) = attempt;
    }
    return query_close(&query, err);
}

static bool is_listed(const struct map *focus, const char *id)
{
    return id && map_get(focus, id);
}

bool attempt_is_wanted(const struct analysis *analysis, const struct attempt *attempt)
{
    const struct map *focus = analysis->focus;

    if (!focus)
        return analysis_covers(analysis, attempt->place.time_ms);
    return is_listed(focus, attempt->task) || is_listed(focus, attempt->thread) ||
           is_listed(focus, attempt->place.id);
}

const char *attempt_source_key(enum attempt_source source)
{
    static const char *const keys[] = { "transcripts", "recorded", "test_runs" };

    return keys[source];
}
