/* GuardKit AutoBuild's terminal log: recognising it, and turning its runs into facts. */
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/guardkit/calls.h"
#include "ingest/formats/guardkit/facts.h"
#include "ingest/formats/guardkit/reasons.h"
#include "ingest/formats/guardkit/scan.h"

/* A run while its facts are put. */
struct telling {
    struct import *import;
    const struct guardkit_run *run;
    struct arena arena;
    struct strings run_ids; /* none unless it is a feature's run */
};

static void notice_opening(void *has_opening, const struct guardkit_record *record)
{
    switch (record->kind) {
    case RECORD_FEATURE_OPENS:
    case RECORD_FEATURE_OPENS_AGAIN:
    case RECORD_SINGLE_TASK_OPENS:
    case RECORD_TASK_ANNOUNCED:
    case RECORD_TASK_OPENS:
    case RECORD_DELEGATED_CALL_OPENS:
    case RECORD_DIRECT_CALL_OPENS:
        *(bool *)has_opening = true;
        break;
    default:
        break;
    }
}

static bool recognises(struct source *source)
{
    /* A transcript may quote a log. */
    if (json_array_size(source_records(source)) > 0)
        return false;
    size_t length = 0;
    const char *text = input_head(source->input, &length);
    struct input *head = NULL;
    struct error ignored;
    bool has_opening = false;

    if (length > INPUT_HEAD_BYTES)
        length = INPUT_HEAD_BYTES;
    if (input_open_memory(&head, text, length, &ignored) == 0)
        guardkit_scan(head, notice_opening, &has_opening, &ignored);
    input_close(head);
    return has_opening;
}

static int64_t call_duration(const struct guardkit_call *call)
{
    const bool is_timed = is_known(call->time_ms) && call->end_ms > call->time_ms;

    if (call->reported_ms > 0)
        return call->reported_ms;
    if (is_timed)
        return call->end_ms - call->time_ms;
    return call->at_least_ms > 0 ? call->at_least_ms : UNKNOWN;
}

static int64_t call_line(const struct guardkit_call *call)
{
    if (call->completion_line > 0)
        return call->completion_line;
    return call->failure_line > 0 ? call->failure_line : call->opening_line;
}

/* A cause can change as a log grows or a team adds a pattern. Either makes it a later one. */
static void put_with_cause(struct telling *telling, struct fact *fact, int64_t line)
{
    const int64_t latest_ms = known_or(telling->run->latest_ms, 0);
    const int64_t patterns = (int64_t)telling->import->settings->cause_patterns.count;

    import_observed_at(telling->import, latest_ms + telling->run->record_count + patterns);
    import_put(telling->import, fact, line);
    import_observed_at(telling->import, latest_ms);
}

static void put_call(struct telling *telling, const struct guardkit_attempt *attempt,
                     const struct strings *attempt_ids, const struct guardkit_call *call)
{
    struct fact run =
        guardkit_player_run(&telling->arena, attempt->task, attempt_ids, call->round, call->repeat);

    fact_set_text(&run, "path", call->is_delegated ? "delegated" : "direct");
    guardkit_set_ending(&run, call->turns, call->turn_limit, call->outcome);
    fact_set_text(&run, "failure_reason", call->failure_reason);
    guardkit_set_reason(telling->import, &run,
                        guardkit_call_reason(telling->import->settings, call));
    fact_set_integer(&run, "time_limit_ms", call->time_limit_ms);
    fact_set_integer(&run, "duration_ms", call_duration(call));
    fact_set_integer(&run, "time", known_or(call->time_ms, attempt->time_ms));
    put_with_cause(telling, &run, call_line(call));
}

/* The last timestamp before its opening is that of its wave; failing that, its first call has one.
 */
static int64_t attempt_time(const struct guardkit_attempt *attempt)
{
    if (attempt->calls.count == 0)
        return attempt->time_ms;
    return known_or(attempt->time_ms, attempt->calls.items[0]->time_ms);
}

static int64_t attempt_rounds(const struct guardkit_attempt *attempt)
{
    if (attempt->calls.count == 0)
        return attempt->rounds;
    return known_or(attempt->rounds, attempt->calls.items[attempt->calls.count - 1]->round);
}

static void put_task(struct telling *telling, const struct guardkit_attempt *attempt)
{
    const char *title = map_get(&telling->run->task_titles, attempt->task);
    struct fact task = fact_new("task", attempt->task);

    fact_set_text(&task, "epic", telling->run->feature);
    fact_set_text(&task, "title", import_title(telling->import, title));
    fact_set_integer(&task, "time", attempt_time(attempt));
    import_put(telling->import, &task, attempt->opening_line);
}

static void put_attempt(struct telling *telling, const struct guardkit_attempt *attempt)
{
    const struct guardkit_run *run = telling->run;
    struct strings ids = { 0 };

    guardkit_add_id(&telling->arena, &ids, attempt->task, attempt->draft_label);
    guardkit_add_id(&telling->arena, &ids, attempt->task, attempt->end_label);
    guardkit_add_id(&telling->arena, &ids, attempt->task, attempt->checkpoint_label);
    struct fact fact = guardkit_fact(&telling->arena, "attempt", &ids, "");

    fact_set_text(&fact, "task", attempt->task);
    fact_set_text(&fact, "epic", run->feature);
    fact_set_text(&fact, "epic_run", guardkit_current_id(&telling->run_ids));
    fact_set_text(&fact, "status", attempt->decision);
    guardkit_set_reason(telling->import, &fact,
                        guardkit_attempt_reason(telling->import->settings, run, attempt));
    fact_set_integer(&fact, "time_limit_ms", attempt->time_limit_ms);
    fact_set_integer(&fact, "rounds", attempt_rounds(attempt));
    fact_set_integer(&fact, "round_limit", known_or(attempt->round_limit, run->round_limit));
    if (attempt->has_timed_out || attempt->decision)
        fact_set_integer(&fact, "timed_out",
                         attempt->has_timed_out || text_starts_with(attempt->decision, "timeout"));
    fact_set_integer(&fact, "time", attempt_time(attempt));
    /* With no timestamp since it began, the latest one says nothing of its end. */
    if (attempt->end_ms > attempt_time(attempt))
        fact_set_integer(&fact, "end_time", attempt->end_ms);
    put_with_cause(telling, &fact,
                   attempt->closing_line > 0 ? attempt->closing_line : attempt->opening_line);
    for (size_t i = 0; i < attempt->calls.count; i++)
        put_call(telling, attempt, &ids, attempt->calls.items[i]);
}

static void put_feature(struct telling *telling)
{
    const struct guardkit_run *run = telling->run;

    guardkit_add_id(&telling->arena, &telling->run_ids, run->feature, run->draft_label);
    guardkit_add_id(&telling->arena, &telling->run_ids, run->feature, run->label);
    struct fact epic = fact_new("epic", run->feature);
    struct fact epic_run = guardkit_fact(&telling->arena, "epic_run", &telling->run_ids, "");
    const struct reason reason = guardkit_run_reason(telling->import->settings, run);

    fact_set_text(&epic, "title", import_title(telling->import, run->title));
    fact_set_integer(&epic, "time", run->first_ms);
    import_put(telling->import, &epic, run->opening_line);

    fact_set_text(&epic_run, "epic", run->feature);
    fact_set_text(&epic_run, "status", text_or(run->status, reason.cause ? "aborted" : NULL));
    guardkit_set_reason(telling->import, &epic_run, reason);
    fact_set_integer(&epic_run, "tasks_total", run->tasks_total);
    fact_set_integer(&epic_run, "tasks_completed", run->tasks_completed);
    fact_set_integer(&epic_run, "round_limit", run->round_limit);
    fact_set_integer(&epic_run, "duration_ms", run->duration_ms);
    fact_set_integer(&epic_run, "time", run->first_ms);
    put_with_cause(telling, &epic_run, run->opening_line);
}

static void put_run(void *import, const struct guardkit_run *run)
{
    struct telling telling = { .import = import, .run = run };

    /* Not the file's time: a run pasted into two logs must be equally recent in both. */
    import_observed_at(import, known_or(run->latest_ms, 0));
    if (run->feature)
        put_feature(&telling);
    for (size_t i = 0; i < run->attempts.count; i++) {
        put_task(&telling, run->attempts.items[i]);
        put_attempt(&telling, run->attempts.items[i]);
    }
    if (run->lost_completion_line > 0)
        import_remark(import, run->lost_completion_line,
                      "a turn count names no task and fits no single call");
    arena_free(&telling.arena);
}

static void track(void *tracker, const struct guardkit_record *record)
{
    guardkit_track(tracker, record);
}

static int load(struct import *import, struct error *err)
{
    struct guardkit_tracker tracker = { .read = put_run, .context = import };
    const int result = guardkit_scan(import->source->input, track, &tracker, err);

    guardkit_tracker_finish(&tracker);
    return result;
}

const struct importer guardkit_log_importer = {
    .name = "guardkit-log",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
