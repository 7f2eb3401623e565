/* The ids and facts of GuardKit's calls, attempts and runs. */
#include "ingest/formats/guardkit/guardkit.h"

enum {
    CHECKPOINT_DIGITS = 8 /* as many as the log prints */
};

const char *guardkit_draft_label(struct arena *arena, uint64_t hash)
{
    return arena_printf(arena, "-%s", hash_label(arena, hash));
}

const char *guardkit_checkpoint_label(struct arena *arena, const char *commit)
{
    if (!commit || strspn(commit, "0123456789abcdef") < CHECKPOINT_DIGITS)
        return NULL;
    return arena_strndup(arena, commit, CHECKPOINT_DIGITS);
}

void guardkit_add_id(struct arena *arena, struct strings *ids, const char *name, const char *label)
{
    if (label)
        strings_add(arena, ids, arena_printf(arena, "%s@%s", name, label));
}

const char *guardkit_current_id(const struct strings *ids)
{
    return ids->count > 0 ? ids->items[ids->count - 1] : NULL;
}

struct fact guardkit_fact(struct arena *arena, const char *type_name, const struct strings *ids,
                          const char *suffix)
{
    struct fact fact =
        fact_new(type_name, arena_printf(arena, "%s%s", guardkit_current_id(ids), suffix));
    struct strings earlier = { 0 };

    for (size_t i = 0; i + 1 < ids->count; i++)
        strings_add(arena, &earlier, arena_printf(arena, "%s%s", ids->items[i], suffix));
    fill_replaced(arena, &fact, &earlier);
    return fact;
}

struct fact guardkit_call_fact(struct import *import, const char *task,
                               const struct strings *attempt_ids, const struct call *call)
{
    const struct reason reason = guardkit_call_reason(import, call);
    const bool is_cut_off = text_equal(reason.detail, GUARDKIT_OUT_OF_TURNS);
    const char *suffix = arena_printf(import->arena, "/%" PRId64, call->round);

    if (call->repeat > 0)
        suffix = arena_printf(import->arena, "%s.%" PRId64, suffix, call->repeat + 1);
    struct fact run = guardkit_fact(import->arena, "run", attempt_ids, suffix);

    fact_set_text(&run, "role", "player");
    fact_set_text(&run, "task", task);
    fact_set_text(&run, "attempt", guardkit_current_id(attempt_ids));
    fact_set_integer(&run, "round", call->round);
    fact_set_text(&run, "outcome", is_cut_off ? "max_turns" : text_or(call->outcome, "unknown"));
    guardkit_set_reason(import, &run, reason);
    fact_set_integer(&run, "turn_limit", call->turn_limit);
    fact_set_integer(&run, "turns", call->turns);
    fact_set_text(&run, "turns_basis", call->turns >= 0 ? "upper_bound" : NULL);
    if (call->turns >= 0 && call->turn_limit >= 0) {
        fact_set_integer(&run, "limit_hit", call->turns >= call->turn_limit);
        fact_set_text(&run, "hit_basis", "inferred");
    }
    return run;
}

void guardkit_set_reason(struct import *import, struct fact *fact, struct reason reason)
{
    fact_set_text(fact, "cause", reason.cause);
    fill_title(import, fact, "detail", reason.detail);
}

static int64_t call_duration(const struct call *call)
{
    const bool is_timed = is_known(call->time_ms) && call->end_ms > call->time_ms;

    if (call->reported_ms > 0)
        return call->reported_ms;
    if (is_timed)
        return call->end_ms - call->time_ms;
    return call->at_least_ms > 0 ? call->at_least_ms : UNKNOWN;
}

/* A cause can change as a log grows or a team adds a pattern. Either makes it a later one. */
static void put_with_cause(struct import *import, const struct run *run, struct fact *fact,
                           int64_t line)
{
    const int64_t latest_ms = known_or(run->latest_ms, 0);

    import_observed_at(import, latest_ms + run->record_count +
                                   (int64_t)import->settings->cause_patterns.count);
    import_put(import, fact, line);
    import_observed_at(import, latest_ms);
}

static void put_call(struct import *import, const struct run *run, const struct attempt *attempt,
                     const struct call *call)
{
    const int64_t line = call->failure_line ? call->failure_line : call->opening_line;
    struct fact fact = guardkit_call_fact(import, attempt->task, &attempt->ids, call);

    fact_set_text(&fact, "path", call->is_delegated ? "delegated" : "direct");
    fact_set_text(&fact, "failure_reason", call->failure_reason);
    fact_set_integer(&fact, "time_limit_ms", call->time_limit_ms);
    fact_set_integer(&fact, "duration_ms", call_duration(call));
    fact_set_integer(&fact, "time", known_or(call->time_ms, attempt->time_ms));
    put_with_cause(import, run, &fact, call->completion_line ? call->completion_line : line);
}

static void put_attempt(struct import *import, struct run *run, const char *epic_run,
                        const struct attempt *attempt)
{
    /* The last timestamp before its opening is that of its wave; else its first call has one. */
    const int64_t time_ms =
        known_or(attempt->time_ms, attempt->call ? attempt->calls.items[0]->time_ms : UNKNOWN);
    struct fact task = fact_new("task", attempt->task);
    struct fact fact = guardkit_fact(&run->arena, "attempt", &attempt->ids, "");

    fact_set_text(&task, "epic", run->feature);
    fill_title(import, &task, "title", map_get(&run->task_titles, attempt->task));
    fact_set_integer(&task, "time", time_ms);
    import_put(import, &task, attempt->opening_line);

    fact_set_text(&fact, "task", attempt->task);
    fact_set_text(&fact, "epic", run->feature);
    fact_set_text(&fact, "epic_run", epic_run);
    fact_set_text(&fact, "status", attempt->decision);
    guardkit_set_reason(import, &fact, guardkit_attempt_reason(import, run, attempt));
    fact_set_integer(&fact, "time_limit_ms", attempt->time_limit_ms);
    fact_set_integer(&fact, "rounds",
                     known_or(attempt->rounds, attempt->call ? attempt->call->round : UNKNOWN));
    fact_set_integer(&fact, "round_limit", known_or(attempt->round_limit, run->round_limit));
    if (attempt->has_timed_out || attempt->decision)
        fact_set_integer(&fact, "timed_out",
                         attempt->has_timed_out || text_starts_with(attempt->decision, "timeout"));
    fact_set_integer(&fact, "time", time_ms);
    /* With no timestamp since it began, the latest one says nothing of its end. */
    fact_set_integer(&fact, "end_time", attempt->end_ms > time_ms ? attempt->end_ms : UNKNOWN);
    put_with_cause(import, run, &fact, larger(attempt->closing_line, attempt->opening_line));
    for (size_t i = 0; i < attempt->calls.count; i++)
        put_call(import, run, attempt, attempt->calls.items[i]);
}

/* Gives the id of its run. */
static const char *put_feature(struct import *import, struct run *run)
{
    struct strings ids = { 0 };

    guardkit_add_id(&run->arena, &ids, run->feature, run->draft_label);
    guardkit_add_id(&run->arena, &ids, run->feature, run->label);
    struct fact epic = fact_new("epic", run->feature);
    struct fact epic_run = guardkit_fact(&run->arena, "epic_run", &ids, "");
    const struct reason reason = guardkit_run_reason(import, run);

    fill_title(import, &epic, "title", run->title);
    fact_set_integer(&epic, "time", run->first_ms);
    import_put(import, &epic, run->opening_line);

    fact_set_text(&epic_run, "epic", run->feature);
    fact_set_text(&epic_run, "status", text_or(run->status, reason.cause ? "aborted" : NULL));
    guardkit_set_reason(import, &epic_run, reason);
    fact_set_integer(&epic_run, "tasks_total", run->tasks_total);
    fact_set_integer(&epic_run, "tasks_completed", run->tasks_completed);
    fact_set_integer(&epic_run, "round_limit", run->round_limit);
    fact_set_integer(&epic_run, "duration_ms", run->duration_ms);
    fact_set_integer(&epic_run, "time", run->first_ms);
    put_with_cause(import, run, &epic_run, run->opening_line);
    return guardkit_current_id(&ids);
}

void guardkit_put_run(struct import *import, struct run *run)
{
    /* Not the file's time: a run pasted into two logs must be equally recent in both. */
    import_observed_at(import, known_or(run->latest_ms, 0));
    const char *epic_run = run->feature ? put_feature(import, run) : NULL;

    for (size_t i = 0; i < run->attempts.count; i++)
        put_attempt(import, run, epic_run, run->attempts.items[i]);
    for (size_t i = 0; i < run->strays.count; i++) {
        if (run->strays.items[i].record.kind == RECORD_SDK_COMPLETES)
            import_remark(import, run->strays.items[i].record.line,
                          "a turn count names no task and fits no single call");
    }
    arena_free(&run->arena);
}
