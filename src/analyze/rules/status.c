#include "analyze/rules/status.h"

#include "base/text.h"

enum {
    LONGEST_WORD = 40
};

static bool is_among(const char *word, const char *const *words)
{
    char plain[LONGEST_WORD];

    snprintf(plain, sizeof plain, "%s", text_or(word, ""));
    for (char *gap = strpbrk(plain, "- "); gap; gap = strpbrk(gap, "- "))
        *gap = '_';
    return text_is_one_of(plain, words);
}

bool status_is_out_of_rounds(const char *status)
{
    static const char *const words[] = { "max_turns_exceeded", "max_rounds_exceeded", "max_rounds",
                                         NULL };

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

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends_with(status, endings[i]))
            return true;
    }
    return is_among(status, words) || status_is_out_of_rounds(status);
}

enum progress progress_of(const char *status)
{
    static const char *const done[] = { "completed", "complete",  "done",   "approved", "merged",
                                        "success",   "succeeded", "passed", "finished", NULL };
    static const char *const skipped[] = { "skipped", "deferred", "dropped", NULL };
    static const char *const stopped[] = { "cancelled", "canceled", "interrupted", "blocked",
                                           NULL };
    static const char *const open[] = { "in_progress",   "pending", "planned",   "planning",
                                        "queued",        "todo",    "backlog",   "not_started",
                                        "started",       "running", "in_review", "review",
                                        "ready_for_dev", NULL };

    if (is_among(status, done))
        return PROGRESS_DONE;
    if (is_failure(status))
        return PROGRESS_FAILED;
    if (is_among(status, skipped))
        return PROGRESS_SKIPPED;
    if (is_among(status, stopped))
        return PROGRESS_STOPPED;
    return is_among(status, open) ? PROGRESS_OPEN : PROGRESS_UNKNOWN;
}

enum verdict verdict_of(const char *verdict)
{
    static const char *const approved[] = { "approved", "approve",          "pass",
                                            "passed",   "accepted",         "safe",
                                            "lgtm",     "patch_is_correct", NULL };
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
                                            NULL };
    static const char *const pending[] = { "pending", "not_requested", NULL };

    if (is_among(verdict, approved))
        return VERDICT_APPROVED;
    if (is_among(verdict, rejected))
        return VERDICT_REJECTED;
    return is_among(verdict, pending) ? VERDICT_PENDING : VERDICT_NONE;
}
