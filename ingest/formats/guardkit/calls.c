/* Following Player calls through a log in which parallel tasks mix line by line. */
#include "ingest/formats/guardkit/guardkit.h"

enum {
    MOST_STRAYS = 256 /* far more than there are tasks in a wave */
};

static const struct meaning failures[] = {
    { "*SDK timeout*|*SDK TIMEOUT*", "timeout" },
    { "*report not found*|*report missing*", "no_report" },
    { "*Cancelled*", "cancelled" },
    { "*API error*", "api_error" },
    { "*plan not found*", "no_plan" },
    { "*Command failed*", "process_failed" },
    { 0 },
};

/* A call's first failure stands, though a later line may give its reason. */
static void fail_call(struct run *run, struct call *call, const char *text, int64_t line)
{
    const char *reason = meaning_of(guardkit_add_error(run, &call->errors, text), failures);
    const bool is_timeout = text_equal(reason, "timeout");

    if (call->failure_line == 0) {
        call->failure_line = line;
        call->outcome = is_timeout ? "timeout" : "error";
    }
    if (!call->failure_reason && !is_timeout && text_equal(call->outcome, "error"))
        call->failure_reason = reason;
}

static void end_phase(struct run *run, struct call *call, const struct record *record)
{
    call->has_phase_ended = true;
    call->end_ms = record->time_ms;
    if (record->kind == RECORD_PLAYER_FAILS)
        fail_call(run, call, record->text, record->line);
    else
        call->outcome = text_or(call->outcome, "success");
}

static void complete_call(struct call *call, const struct record *record)
{
    call->completion_line = record->line;
    call->turns = record->count;
}

static void remove_stray(struct run *run, size_t index)
{
    struct stray *stray = &run->strays.items[index];

    run->strays.count--;
    memmove(stray, stray + 1, (run->strays.count - index) * sizeof *stray);
}

/*
 * Takes the latest stray of a kind that stands at or after a line. The latest, because a record
 * usually comes right before the one that names its task, and older ones may be orphans.
 */
static bool claim(struct run *run, enum record_kind kind, int64_t round, int64_t first_line,
                  struct record *claimed)
{
    for (size_t i = run->strays.count; i-- > 0;) {
        const struct record *record = &run->strays.items[i].record;

        if (record->kind == kind && record->line >= first_line &&
            (!is_known(round) || record->round == round)) {
            *claimed = *record;
            remove_stray(run, i);
            return true;
        }
    }
    return false;
}

static void claim_phase_end(struct run *run, struct call *call, enum record_kind kind)
{
    struct record record;

    if (!call->has_phase_ended && claim(run, kind, call->round, call->opening_line, &record))
        end_phase(run, call, &record);
}

static struct call *sole_candidate(const struct stray *stray)
{
    struct call *found = NULL;

    for (size_t i = 0; i < stray->candidates.count; i++) {
        if (stray->candidates.items[i]->completion_line > 0)
            continue;
        if (found)
            return NULL;
        found = stray->candidates.items[i];
    }
    return found;
}

/* A turn count that only one call can still own is that call's, even if no summary follows. */
static void settle_completions(struct run *run)
{
    for (size_t i = run->strays.count; i-- > 0;) {
        struct call *call = sole_candidate(&run->strays.items[i]);

        if (call) {
            complete_call(call, &run->strays.items[i].record);
            remove_stray(run, i);
        }
    }
}

static struct call *sole_player(const struct run *run, int64_t round)
{
    struct call *found = NULL;

    for (size_t i = 0; i < run->attempts.count; i++) {
        const struct attempt *attempt = run->attempts.items[i];
        struct call *call = attempt->call;

        if (!call || call->has_phase_ended || call->round != round || attempt->closing_line > 0)
            continue;
        if (found)
            return NULL;
        found = call;
    }
    return found;
}

void guardkit_track_stray(struct run *run, const struct record *record)
{
    const bool ends_phase =
        record->kind == RECORD_PLAYER_SUCCEEDS || record->kind == RECORD_PLAYER_FAILS;
    struct call *player = ends_phase ? sole_player(run, record->round) : NULL;

    if (player) {
        end_phase(run, player, record);
        return;
    }
    if (run->strays.count == MOST_STRAYS)
        remove_stray(run, 0);
    struct stray *stray = ARRAY_PUSH(&run->arena, &run->strays);

    *stray = (struct stray){ .record = *record };
    stray->record.text = arena_strdup(&run->arena, record->text);
    stray->record.message = NULL;
    stray->record.time_text = NULL;
    if (record->kind != RECORD_SDK_COMPLETES)
        return;
    for (size_t i = 0; i < run->attempts.count; i++) {
        struct call *call = run->attempts.items[i]->call;

        if (call && call->is_delegated && !call->outcome && call->completion_line == 0)
            *ARRAY_PUSH(&run->arena, &stray->candidates) = call;
    }
    settle_completions(run);
}

static void open_call(struct run *run, struct attempt *attempt, const struct record *record)
{
    const struct call *previous = attempt->call;
    struct call *call = arena_alloc(&run->arena, sizeof *call);
    struct record opening = { .round = UNKNOWN, .count = UNKNOWN };
    struct record start = { .time_ms = UNKNOWN };
    const int64_t next_round = previous ? previous->round + 1 : UNKNOWN;
    const int64_t expected_round = known_or(record->round, next_round);

    claim(run, RECORD_ROUND_OPENS, expected_round, 0, &opening);
    const int64_t round = known_or(expected_round, known_or(opening.round, 1));

    claim(run, RECORD_PLAYER_STARTS, round, 0, &start);
    *call = (struct call){
        .is_delegated = record->kind != RECORD_DIRECT_CALL_OPENS,
        .round = round,
        .repeat = previous && previous->round == round ? previous->repeat + 1 : 0,
        .turns = UNKNOWN,
        .turn_limit = UNKNOWN,
        .time_ms = known_or(record->time_ms, start.time_ms),
        .time_limit_ms = attempt->next_call_limit_ms,
        .opening_line = record->line,
    };
    *ARRAY_PUSH(&run->arena, &attempt->calls) = attempt->call = call;
    attempt->round_limit = known_or(attempt->round_limit, opening.count);
    attempt->is_only_announced = false;
}

/* Lines that only a call in progress can write. The Coach's own calls write some of them too. */
static void track_running_call(struct run *run, struct call *call, const struct record *record)
{
    struct record completion;

    switch (record->kind) {
    case RECORD_TURN_LIMIT:
        call->turn_limit = record->count;
        break;
    case RECORD_HEARTBEAT:
        call->at_least_ms = larger(call->at_least_ms, record->duration_ms);
        break;
    case RECORD_CALL_DURATION:
        call->reported_ms = call->reported_ms ? call->reported_ms : record->duration_ms;
        break;
    case RECORD_SDK_COMPLETES:
        complete_call(call, record);
        break;
    case RECORD_MESSAGE_SUMMARY:
        if (call->completion_line == 0 &&
            claim(run, RECORD_SDK_COMPLETES, UNKNOWN, call->opening_line, &completion)) {
            complete_call(call, &completion);
            settle_completions(run);
        }
        break;
    case RECORD_CALL_TIMES_OUT:
        call->at_least_ms = larger(call->at_least_ms, record->duration_ms);
        call->time_limit_ms = known_or(record->duration_ms, call->time_limit_ms);
        fail_call(run, call, strstr(record->message, "SDK"), record->line);
        break;
    case RECORD_CALL_SUCCEEDS:
        call->outcome = text_or(call->outcome, "success");
        break;
    default:
        break;
    }
}

void guardkit_track_call(struct run *run, struct attempt *attempt, const struct record *record)
{
    struct call *call = attempt->call;
    const bool is_running = call && !call->has_phase_ended;
    const bool has_lost_opening = record->kind == RECORD_SDK_STARTS && !is_running;

    if (record->kind <= LAST_OPENING || has_lost_opening) {
        open_call(run, attempt, record);
    } else if (!call || (is_known(record->round) && record->round != call->round)) {
        return;
    } else if (record->kind == RECORD_RECOVERY_STARTS) {
        fail_call(run, call, record->text, record->line);
        claim_phase_end(run, call, RECORD_PLAYER_FAILS);
        call->has_phase_ended = true;
    } else if (record->kind == RECORD_COACH_STARTS) {
        claim_phase_end(run, call, RECORD_PLAYER_SUCCEEDS);
        call->outcome = text_or(call->outcome, "success");
        call->has_phase_ended = true;
    } else if (record->kind == RECORD_TASK_CLOSES && !call->outcome) {
        /* The task closed without a word on how its last call ended. */
        if (is_any(record->word, "approved|cancelled"))
            call->outcome = text_equal(record->word, "approved") ? "success" : "interrupted";
        else
            claim_phase_end(run, call, RECORD_PLAYER_FAILS);
    } else if (is_running) {
        track_running_call(run, call, record);
    }
}
