#include "ingest/formats/guardkit/reasons.h"

#include "base/text.h"
#include "ingest/formats/guardkit/calls.h"
#include "ingest/formats/guardkit/facts.h"

enum {
    HEADLINE_BYTES = 40,
    REPEATS_THAT_USE_UP_TIME = 3
};

/* Finds the commonest of some reasons. Of equally common ones the latest leads. */
struct tally {
    struct arena arena;
    struct map counts;
    struct reason leader;
    size_t lead; /* how often it was seen */
    size_t total;
};

static void tally_add(struct tally *tally, const char *key, struct reason reason)
{
    const size_t count = (size_t)map_count(&tally->arena, &tally->counts, key);

    tally->total++;
    if (count >= tally->lead) {
        tally->lead = count;
        tally->leader = reason;
    }
}

static bool is_named(struct reason reason)
{
    return reason.cause && !text_equal(reason.cause, "unknown");
}

/* An error that the orchestrator raised, and that is of no other kind, is its own. */
static struct reason as_raised(struct reason reason)
{
    return is_named(reason) ? reason : (struct reason){ "crash", reason.detail };
}

struct reason guardkit_call_reason(const struct import_settings *settings,
                                   const struct guardkit_call *call)
{
    const struct reason reason = cause_among(settings, &call->errors);

    if (guardkit_ends_at_limit(call->turns, call->turn_limit, call->outcome))
        return (struct reason){ "turn_limit", GUARDKIT_OUT_OF_TURNS };
    if (call->failure_line == 0)
        return (struct reason){ 0 };
    return (struct reason){ text_or(reason.cause, "unknown"), reason.detail };
}

static struct tally tally_failed_calls(const struct import_settings *settings,
                                       const struct guardkit_attempt *attempt)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < attempt->calls.count; i++) {
        const struct reason reason = guardkit_call_reason(settings, attempt->calls.items[i]);

        if (is_named(reason))
            tally_add(&tally, reason.cause, reason);
    }
    arena_free(&tally.arena);
    return tally;
}

/* A complaint is about the work, whatever errors it mentions, unless the Coach could not judge. */
static struct reason complaint_reason(const struct import_settings *settings, const char *headline,
                                      const char *complaint)
{
    static const char *const obstacles[] = { "configuration", "missing_output", NULL };
    const char *cause = cause_of(headline);

    if (!text_is_one_of(cause, obstacles))
        cause = "repeated_feedback";
    return (struct reason){ text_or(cause_by_team(settings, complaint), cause), complaint };
}

/* After a failed call the Coach only complains of the missing work. */
static struct tally tally_complaints(const struct import_settings *settings,
                                     const struct guardkit_attempt *attempt)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < attempt->calls.count; i++) {
        const struct guardkit_call *call = attempt->calls.items[i];

        if (!call->complaint || call->failure_line > 0)
            continue;
        const size_t length = strcspn(call->complaint, ":");
        const char *headline = arena_strndup(&tally.arena, call->complaint,
                                             length < HEADLINE_BYTES ? length : HEADLINE_BYTES);

        tally_add(&tally, headline, complaint_reason(settings, headline, call->complaint));
    }
    arena_free(&tally.arena);
    return tally;
}

/* Why the run stopped short, whatever its tasks did. */
static struct reason own_reason(const struct import_settings *settings,
                                const struct guardkit_run *run)
{
    if (run->interrupt_text)
        return (struct reason){ "interrupted", run->interrupt_text };
    if (run->errors.count > 0)
        return as_raised(cause_among(settings, &run->errors));
    return (struct reason){ 0 };
}

/* No further round could have got past it. */
static bool ends_attempt(struct reason last_call, const char *decision)
{
    static const char *const refusals[] = { "rate_limit", "auth", "budget", NULL };
    static const char *const decisions[] = { "error", "player_invocation_stall", NULL };

    return text_is_one_of(last_call.cause, refusals) ||
           (is_named(last_call) && text_is_one_of(decision, decisions));
}

static bool ran_out_of_rounds(const struct guardkit_attempt *attempt)
{
    return text_equal(attempt->decision, "max_turns_exceeded") ||
           text_ends_with(attempt->decision, "stall");
}

struct reason guardkit_failure_reason(const struct import_settings *settings,
                                      const struct guardkit_attempt *attempt)
{
    const struct guardkit_call *call = guardkit_last_call(attempt);
    const struct reason last = call ? guardkit_call_reason(settings, call) : (struct reason){ 0 };
    const struct reason error = cause_among(settings, &attempt->errors);
    const struct tally calls = tally_failed_calls(settings, attempt);
    const struct tally complaints = tally_complaints(settings, attempt);
    const bool is_late = attempt->has_timed_out;

    if (is_named(error) && !attempt->has_crashed)
        return error;
    if (ends_attempt(last, attempt->decision))
        return last;
    /* One call that failed in another way does not explain where a task's time went. */
    if (calls.lead * 2 > attempt->calls.count &&
        (!is_late || calls.lead > 1 || text_equal(calls.leader.cause, "timeout")))
        return calls.leader;
    if (attempt->has_crashed)
        return as_raised(error);
    if (complaints.lead >= REPEATS_THAT_USE_UP_TIME)
        return complaints.leader;
    if (is_late)
        return (struct reason){ "timeout", attempt->timeout_text };
    if (ran_out_of_rounds(attempt) && complaints.lead > 1)
        return complaints.leader;
    if (is_named(last))
        return last;
    if (ran_out_of_rounds(attempt) && complaints.total == 1)
        return complaints.leader;
    if (text_equal(attempt->decision, "timeout"))
        return (struct reason){ "timeout" };
    return (struct reason){ text_or(cause_of(attempt->decision), "unknown"),
                            text_or(text_or(error.detail, last.detail), complaints.leader.detail) };
}

struct reason guardkit_attempt_reason(const struct import_settings *settings,
                                      const struct guardkit_run *run,
                                      const struct guardkit_attempt *attempt)
{
    const bool is_open = attempt->closing_line == 0;
    const bool was_stopped = is_open || text_equal(attempt->decision, "cancelled");

    if (text_equal(attempt->decision, "approved"))
        return (struct reason){ 0 };
    if (was_stopped && !attempt->has_timed_out) {
        const struct reason stop = own_reason(settings, run);

        if (stop.cause || is_open)
            return stop;
    }
    return guardkit_failure_reason(settings, attempt);
}

struct reason guardkit_run_reason(const struct import_settings *settings,
                                  const struct guardkit_run *run)
{
    const struct reason own = own_reason(settings, run);
    struct tally tally = { .leader = { "unknown" } };

    if (text_equal(run->status, "completed"))
        return (struct reason){ 0 };
    if (own.cause || !run->status)
        return own;
    for (size_t i = 0; i < run->attempts.count; i++) {
        const struct guardkit_attempt *attempt = run->attempts.items[i];
        struct reason reason = guardkit_attempt_reason(settings, run, attempt);

        /* An approval that comes too late still fails the run. */
        if (!reason.cause && attempt->has_timed_out)
            reason = (struct reason){ "timeout", attempt->timeout_text };
        if (is_named(reason))
            tally_add(&tally, reason.cause, reason);
        else if (reason.detail && tally.total == 0)
            tally.leader = reason;
    }
    arena_free(&tally.arena);
    return tally.leader;
}
