/* Why calls, attempts and runs failed: what started it, and not how it ended. */
#include "ingest/formats/guardkit/guardkit.h"

enum {
    HEADLINE_BYTES = 40,
    REPEATS_THAT_USE_UP_TIME = 3
};

/* Finds the commonest of some reasons. Of equally common ones the latest leads. */
struct tally {
    struct arena *arena;
    struct map counts;
    struct reason leader;
    size_t lead; /* how often it was seen */
    size_t total;
};

static void tally_add(struct tally *tally, const char *key, struct reason reason)
{
    const size_t count = (size_t)map_count(tally->arena, &tally->counts, key);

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

/* The SDK counts more than the limit does: calls report 66 turns of 50 and finish. */
struct reason guardkit_call_reason(const struct import *import, const struct call *call)
{
    const struct reason reason = cause_among(import->settings, &call->errors);

    if (call->turn_limit >= 0 && call->turns >= call->turn_limit &&
        call->turns - call->turn_limit <= 1 && !text_equal(call->outcome, "timeout"))
        return (struct reason){ "turn_limit", GUARDKIT_OUT_OF_TURNS };
    if (call->failure_line == 0)
        return (struct reason){ 0 };
    return (struct reason){ text_or(reason.cause, "unknown"), reason.detail };
}

/* A complaint is about the work, whatever errors it mentions, unless the Coach could not judge. */
static void tally_complaint(struct import *import, struct tally *tally, const struct call *call)
{
    const char *complaint = call->complaint;

    /* After a failed call the Coach only complains of the missing work. */
    if (!complaint || call->failure_line > 0)
        return;
    const char *headline = copy_until(
        import->arena, arena_printf(import->arena, "%.*s", HEADLINE_BYTES, complaint), ":");
    const char *named = cause_of(headline);
    const char *cause = is_any(named, "configuration|missing_output") ? named : "repeated_feedback";

    tally_add(
        tally, headline,
        (struct reason){ text_or(cause_by_team(import->settings, complaint), cause), complaint });
}

/* No further round could have got past it. */
static bool ends_attempt(struct reason last_call, const char *decision)
{
    return is_any(last_call.cause, "rate_limit|auth|budget") ||
           (is_named(last_call) && is_any(decision, "error|player_invocation_stall"));
}

struct reason guardkit_failure_reason(struct import *import, const struct attempt *attempt)
{
    const struct reason error = cause_among(import->settings, &attempt->errors);
    const bool is_late = attempt->has_timed_out;
    const bool ran_out_of_rounds = matches(attempt->decision, "max_turns_exceeded|*stall");
    struct tally calls = { import->arena };
    struct tally complaints = { import->arena };
    struct reason last = { 0 };

    for (size_t i = 0; i < attempt->calls.count; i++) {
        const struct call *call = attempt->calls.items[i];

        last = guardkit_call_reason(import, call);
        if (is_named(last))
            tally_add(&calls, last.cause, last);
        tally_complaint(import, &complaints, call);
    }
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
    if (ran_out_of_rounds && complaints.lead > 1)
        return complaints.leader;
    if (is_named(last))
        return last;
    if (ran_out_of_rounds && complaints.total == 1)
        return complaints.leader;
    if (text_equal(attempt->decision, "timeout"))
        return (struct reason){ "timeout" };
    return (struct reason){ text_or(cause_of(attempt->decision), "unknown"),
                            text_or(text_or(error.detail, last.detail), complaints.leader.detail) };
}

/* Why the run stopped short, whatever its tasks did. */
static struct reason own_reason(struct import *import, const struct run *run)
{
    if (run->interrupt_text)
        return (struct reason){ "interrupted", run->interrupt_text };
    if (run->errors.count > 0)
        return as_raised(cause_among(import->settings, &run->errors));
    return (struct reason){ 0 };
}

struct reason guardkit_attempt_reason(struct import *import, const struct run *run,
                                      const struct attempt *attempt)
{
    const bool is_open = attempt->closing_line == 0;
    const bool was_stopped = is_open || text_equal(attempt->decision, "cancelled");

    if (text_equal(attempt->decision, "approved"))
        return (struct reason){ 0 };
    if (was_stopped && !attempt->has_timed_out) {
        const struct reason stop = own_reason(import, run);

        if (stop.cause || is_open)
            return stop;
    }
    return guardkit_failure_reason(import, attempt);
}

struct reason guardkit_run_reason(struct import *import, const struct run *run)
{
    const struct reason own = own_reason(import, run);
    struct tally tally = { import->arena, .leader = { "unknown" } };

    if (text_equal(run->status, "completed"))
        return (struct reason){ 0 };
    if (own.cause || !run->status)
        return own;
    for (size_t i = 0; i < run->attempts.count; i++) {
        const struct attempt *attempt = run->attempts.items[i];
        struct reason reason = guardkit_attempt_reason(import, run, attempt);

        /* An approval that comes too late still fails the run. */
        if (!reason.cause && attempt->has_timed_out)
            reason = (struct reason){ "timeout", attempt->timeout_text };
        if (is_named(reason))
            tally_add(&tally, reason.cause, reason);
        else if (reason.detail && tally.total == 0)
            tally.leader = reason;
    }
    return tally.leader;
}
