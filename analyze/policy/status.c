#include "analyze/policy/status.h"

#include "base/text.h"

enum {
    LONGEST_WORD = 80
};

struct word {
    char text[LONGEST_WORD];
};

/* In lower case, with "_" between its parts. */
static struct word plain(const char *word)
{
    struct word result;

    snprintf(result.text, sizeof result.text, "%s", text_or(word, ""));
    for (char *c = result.text; *c; c++) {
        if (*c == '-' || *c == ' ')
            *c = '_';
        else if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    }
    return result;
}

static bool is_among(const char *word, const char *const *words)
{
    const struct word wanted = plain(word);

    return text_is_one_of(wanted.text, words);
}

/* Also with a remark after it, as in "moved-to-epic-4". */
static bool opens_with(const char *word, const char *const *words)
{
    const struct word wanted = plain(word);

    for (; *words; words++) {
        if (text_starts_with(wanted.text, *words) && !is_letter(wanted.text[strlen(*words)]))
            return true;
    }
    return false;
}

bool status_is_out_of_rounds(const char *status)
{
    static const char *const words[] = {
        "max_turns_exceeded", "max_rounds_exceeded",   "max_rounds",
        "max_retries",        "max_retries_exhausted", NULL
    };

    return is_among(status, words);
}

static bool is_failure(const char *status)
{
    static const char *const words[] = { "failed",  "failure",      "fail",
                                         "error",   "timeout",      "timed_out",
                                         "aborted", "rejected",     "timeout_budget_exhausted",
                                         "stalled", "rate_limited", "honesty_collapse",
                                         NULL };
    static const char *const endings[] = { "_stall", "_error", "_failed", "_blocked" };
    const struct word word = plain(status);

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends_with(word.text, endings[i]))
            return true;
    }
    return is_among(status, words) || status_is_out_of_rounds(status);
}

bool status_is_only_planned(const char *status)
{
    static const char *const words[] = { "backlog", "planned", "proposed",      "pending",
                                         "todo",    "to_do",   "queued",        "draft",
                                         "drafted", "ready",   "ready_for_dev", "not_started",
                                         NULL };

    return is_among(status, words);
}

bool status_is_being_written(const char *status)
{
    static const char *const words[] = { "in_progress", "inprogress", "wip", "active",
                                         "started",     "running",    NULL };

    return opens_with(status, words);
}

bool status_is_under_way(const char *status)
{
    static const char *const being_checked[] = { "review",      "in_review", "needs_review",
                                                 "code_review", "testing",   NULL };

    return status_is_being_written(status) || opens_with(status, being_checked);
}

enum progress progress_of(const char *status)
{
    static const char *const done[] = { "completed", "complete",  "done",   "approved", "merged",
                                        "success",   "succeeded", "passed", "finished", "closed",
                                        "resolved",  "shipped",   NULL };
    /* Taken out of the plan, with or without a place in another. */
    static const char *const skipped[] = { "skipped",    "deferred", "dropped",     "moved",
                                           "postponed",  "descoped", "removed",     "deprecated",
                                           "superseded", "obsolete", "merged_into", "wontfix",
                                           "wont_do",    NULL };
    static const char *const stopped[] = { "cancelled", "canceled", "interrupted", "blocked",
                                           "abandoned", "paused",   "on_hold",     NULL };
    static const char *const waiting[] = { "pending",     "planned",  "planning",  "proposed",
                                           "queued",      "todo",     "to_do",     "backlog",
                                           "not_started", "open",     "draft",     "drafted",
                                           "ready",       "optional", "contexted", NULL };
    static const char *const done_with_remark[] = { "done", NULL };

    if (is_among(status, done) || opens_with(status, done_with_remark))
        return PROGRESS_DONE;
    if (is_failure(status))
        return PROGRESS_FAILED;
    if (opens_with(status, skipped))
        return PROGRESS_SKIPPED;
    if (opens_with(status, stopped))
        return PROGRESS_STOPPED;
    if (opens_with(status, waiting) || status_is_under_way(status))
        return PROGRESS_OPEN;
    return PROGRESS_UNKNOWN;
}

const char *status_of_work(const char *status, bool is_from_document)
{
    return is_from_document && text_equal(status, "approved") ? "planned" : status;
}

enum verdict verdict_of(const char *verdict)
{
    static const char *const approved[] = { "approved",
                                            "approve",
                                            "pass",
                                            "passed",
                                            "accepted",
                                            "safe",
                                            "lgtm",
                                            "patch_is_correct",
                                            "clean",
                                            "pass_with_findings",
                                            "approved_after_changes",
                                            NULL };
    static const char *const rejected[] = { "needs_revision",
                                            "changes_requested",
                                            "needs_changes",
                                            "needs_attention",
                                            "request_changes",
                                            "feedback",
                                            "rejected",
                                            "reject",
                                            "failed",
                                            "fail",
                                            "patch_is_incorrect",
                                            "risky",
                                            "blocked_by_review",
                                            NULL };
    static const char *const pending[] = { "pending", "not_requested", NULL };

    if (is_among(verdict, approved))
        return VERDICT_APPROVED;
    if (is_among(verdict, rejected))
        return VERDICT_REJECTED;
    return is_among(verdict, pending) ? VERDICT_PENDING : VERDICT_NONE;
}

bool status_is_failed_review(const char *status)
{
    static const char *const words[] = { "rework",        "reworked",      "needs_rework",
                                         "review_failed", "failed_review", NULL };

    return verdict_of(status) == VERDICT_REJECTED || status_is_out_of_rounds(status) ||
           is_among(status, words);
}

bool status_is_unsuccessful(const char *status)
{
    const enum progress progress = progress_of(status);

    return progress == PROGRESS_FAILED || progress == PROGRESS_STOPPED;
}
