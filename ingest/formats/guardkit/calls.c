#include "ingest/formats/guardkit/calls.h"

#include "base/text.h"
#include "ingest/formats/guardkit/notes.h"

enum {
    MOST_STRAYS = 256 /* far more than there are tasks in a wave */
};

/* The first row whose words occur in the reason. */
static const struct failure {
    const char *words;
    const char *outcome;
    const char *reason;
} failures[] = {
    { "SDK timeout", "timeout", NULL },
    { "SDK TIMEOUT", "timeout", NULL },
    { "report not found", "error", "no_report" },
    { "report missing", "error", "no_report" },
    { "Cancelled", "error", "cancelled" },
    { "API error", "error", "api_error" },
    { "plan not found", "error", "no_plan" },
    { "Command failed", "error", "process_failed" },
    { "", "error", NULL },
};

struct guardkit_call *guardkit_last_call(const struct guardkit_attempt *attempt)
{
    return attempt->calls.count > 0 ? attempt->calls.items[attempt->calls.count - 1] : NULL;
}

/* A call's first failure stands, though a later line may give its reason. */
static void fail_call(struct guardkit_run *run, struct guardkit_call *call, const char *reason_text,
                      int64_t line)
{
    const struct failure *failure = failures;
    const char *error = guardkit_add_error(&run->arena, &call->errors, reason_text);

    while (!strstr(error, failure->words))
        failure++;
    if (call->failure_line == 0) {
        call->failure_line = line;
        call->outcome = failure->outcome;
    }
    if (!call->failure_reason && text_equal(call->outcome, failure->outcome))
        call->failure_reason = failure->reason;
}

static void end_phase(struct guardkit_run *run, struct guardkit_call *call,
                      const struct guardkit_record *record)
{
    call->has_phase_ended = true;
    call->end_ms = record->time_ms;
    if (record->kind == RECORD_PLAYER_FAILS)
        fail_call(run, call, record->text, record->line);
    else
        call->outcome = text_or(call->outcome, "success");
}

static void complete_call(struct guardkit_call *call, const struct guardkit_record *record)
{
    call->completion_line = record->line;
    call->turns = record->count;
}

static void remove_stray(struct guardkit_run *run, size_t index)
{
    struct guardkit_stray *stray = &run->strays.items[index];

    run->strays.count--;
    memmove(stray, stray + 1, (run->strays.count - index) * sizeof *stray);
}

static void drop_oldest_stray(struct guardkit_run *run)
{
    const struct guardkit_record *record = &run->strays.items[0].record;

    if (record->kind == RECORD_SDK_COMPLETES && run->lost_completion_line == 0)
        run->lost_completion_line = record->line;
    remove_stray(run, 0);
}

void guardkit_drop_strays(struct guardkit_run *run)
{
    while (run->strays.count > 0)
        drop_oldest_stray(run);
}

/*
 * Takes the latest stray of a kind that stands at or after a line. The latest, because a record
 * usually comes right before the one that names its task, and older ones may be orphans.
 */
static bool claim(struct guardkit_run *run, enum record_kind kind, int64_t round,
                  int64_t first_line, struct guardkit_record *claimed)
{
    for (size_t i = run->strays.count; i-- > 0;) {
        const struct guardkit_record *record = &run->strays.items[i].record;

        if (record->kind == kind && record->line >= first_line &&
            (!is_known(round) || record->round == round)) {
            *claimed = *record;
            remove_stray(run, i);
            return true;
        }
    }
    return false;
}

static void claim_phase_end(struct guardkit_run *run, struct guardkit_call *call,
                            enum record_kind kind)
{
    struct guardkit_record record;

    if (!call->has_phase_ended && claim(run, kind, call->round, call->opening_line, &record))
        end_phase(run, call, &record);
}

static struct guardkit_call *sole_candidate(const struct guardkit_stray *stray)
{
    struct guardkit_call *found = NULL;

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
static void settle_completions(struct guardkit_run *run)
{
    for (size_t i = run->strays.count; i-- > 0;) {
        struct guardkit_call *call = sole_candidate(&run->strays.items[i]);

        if (call) {
            complete_call(call, &run->strays.items[i].record);
            remove_stray(run, i);
        }
    }
}

static struct guardkit_call *sole_player(const struct guardkit_run *run, int64_t round)
{
    struct guardkit_call *found = NULL;

    for (size_t i = 0; i < run->attempts.count; i++) {
        const struct guardkit_attempt *attempt = run->attempts.items[i];
        struct guardkit_call *call = guardkit_last_call(attempt);

        if (!call || call->has_phase_ended || call->round != round || attempt->closing_line > 0)
            continue;
        if (found)
            return NULL;
        found = call;
    }
    return found;
}

static void list_candidates(struct guardkit_run *run, struct guardkit_stray *stray)
{
    for (size_t i = 0; i < run->attempts.count; i++) {
        struct guardkit_call *call = guardkit_last_call(run->attempts.items[i]);

        if (call && call->is_delegated && !call->outcome && call->completion_line == 0)
            *ARRAY_PUSH(&run->arena, &stray->candidates) = call;
    }
}

void guardkit_track_stray(struct guardkit_run *run, const struct guardkit_record *record)
{
    const bool ends_phase =
        record->kind == RECORD_PLAYER_SUCCEEDS || record->kind == RECORD_PLAYER_FAILS;
    struct guardkit_call *player = ends_phase ? sole_player(run, record->round) : NULL;

    if (player) {
        end_phase(run, player, record);
        return;
    }
    if (run->strays.count == MOST_STRAYS)
        drop_oldest_stray(run);
    struct guardkit_stray *stray = ARRAY_PUSH(&run->arena, &run->strays);

    *stray = (struct guardkit_stray){ .record = *record };
    stray->record.text = arena_strdup(&run->arena, record->text);
    stray->record.message = NULL;
    stray->record.time_text = NULL;
    if (record->kind == RECORD_SDK_COMPLETES) {
        list_candidates(run, stray);
        settle_completions(run);
    }
}

static void open_call(struct guardkit_run *run, struct guardkit_attempt *attempt,
                      const struct guardkit_record *record)
{
    const struct guardkit_call *previous = guardkit_last_call(attempt);
    struct guardkit_call *call = arena_alloc(&run->arena, sizeof *call);
    struct guardkit_record opening = { .round = UNKNOWN, .count = UNKNOWN };
    struct guardkit_record start = { .time_ms = UNKNOWN };
    const int64_t next_round = previous ? previous->round + 1 : UNKNOWN;
    const int64_t expected_round = known_or(record->round, next_round);

    claim(run, RECORD_ROUND_OPENS, expected_round, 0, &opening);
    const int64_t round = known_or(expected_round, known_or(opening.round, 1));

    claim(run, RECORD_PLAYER_STARTS, round, 0, &start);
    *call = (struct guardkit_call){
        .is_delegated = record->kind != RECORD_DIRECT_CALL_OPENS,
        .round = round,
        .repeat = previous && previous->round == round ? previous->repeat + 1 : 0,
        .turns = UNKNOWN,
        .turn_limit = UNKNOWN,
        .time_ms = known_or(record->time_ms, start.time_ms),
        .end_ms = UNKNOWN,
        .reported_ms = UNKNOWN,
        .at_least_ms = UNKNOWN,
        .time_limit_ms = attempt->next_call_limit_ms,
        .opening_line = record->line,
    };
    *ARRAY_PUSH(&run->arena, &attempt->calls) = call;
    attempt->round_limit = known_or(attempt->round_limit, opening.count);
    attempt->is_only_announced = false;
}

/* Lines that only a call in progress can write. The Coach's own calls write some of them too. */
static void track_running_call(struct guardkit_run *run, struct guardkit_call *call,
                               const struct guardkit_record *record)
{
    struct guardkit_record completion;

    switch (record->kind) {
    case RECORD_TURN_LIMIT:
        call->turn_limit = record->count;
        break;
    case RECORD_HEARTBEAT:
        call->at_least_ms = larger(call->at_least_ms, record->duration_ms);
        break;
    case RECORD_CALL_DURATION:
        call->reported_ms = known_or(call->reported_ms, record->duration_ms);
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

/* The task closed without a word on how its last call ended. */
static void infer_outcome(struct guardkit_run *run, struct guardkit_call *call,
                          const char *decision)
{
    if (text_equal(decision, "approved"))
        call->outcome = "success";
    else if (text_equal(decision, "cancelled"))
        call->outcome = "interrupted";
    else
        claim_phase_end(run, call, RECORD_PLAYER_FAILS);
}

bool guardkit_opens_call(const struct guardkit_record *record)
{
    return record->kind == RECORD_DELEGATED_CALL_OPENS || record->kind == RECORD_DIRECT_CALL_OPENS;
}

void guardkit_track_call(struct guardkit_run *run, struct guardkit_attempt *attempt,
                         const struct guardkit_record *record)
{
    struct guardkit_call *call = guardkit_last_call(attempt);
    const bool is_running = call && !call->has_phase_ended;
    const bool has_lost_opening = record->kind == RECORD_SDK_STARTS && !is_running;

    if (guardkit_opens_call(record) || has_lost_opening) {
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
        infer_outcome(run, call, record->word);
    } else if (is_running) {
        track_running_call(run, call, record);
    }
}
