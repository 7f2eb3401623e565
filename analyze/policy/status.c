#include "analyze/policy/status.h"

#include <ctype.h>

#include "base/text.h"

enum {
    LONGEST_WORD = 80
};

/*
 * Each list has a space after each word. A word that ends in "+" may have a remark after it, as in
 * "moved-to-epic-4", and one that begins with "_" is any word's ending.
 */
#define OUT_OF_ROUNDS \
    "max_turns_exceeded max_rounds_exceeded max_rounds max_retries max_retries_exhausted "
#define BEING_WRITTEN "in_progress+ inprogress+ wip+ active+ started+ running+ "
#define UNDER_WAY BEING_WRITTEN "review+ in_review+ needs_review+ code_review+ testing+ "
#define REJECTED                                                                               \
    "needs_revision changes_requested needs_changes needs_attention request_changes feedback " \
    "rejected reject failed fail patch_is_incorrect risky blocked_by_review "

/* The first that has a word gives its meaning. */
static const struct {
    enum progress progress;
    const char *words;
} meanings[] = {
    { PROGRESS_DONE, "done+ completed complete approved merged success succeeded passed finished "
                     "closed resolved shipped " },
    { PROGRESS_FAILED, "failed failure fail error timeout timed_out aborted rejected stalled "
                       "timeout_budget_exhausted rate_limited honesty_collapse "
                       "_stall _error _failed _blocked " OUT_OF_ROUNDS },
    /* Taken out of the plan, with or without a place in another. */
    { PROGRESS_SKIPPED, "skipped+ deferred+ dropped+ moved+ postponed+ descoped+ removed+ "
                        "deprecated+ superseded+ obsolete+ merged_into+ wontfix+ wont_do+ "
                        "absorbed+ split+ " },
    { PROGRESS_STOPPED, "cancelled+ canceled+ interrupted+ blocked+ abandoned+ paused+ on_hold+ " },
    { PROGRESS_OPEN, "pending+ planned+ planning+ proposed+ queued+ todo+ to_do+ backlog+ open+ "
                     "not_started+ draft+ drafted+ ready+ optional+ contexted+ " UNDER_WAY },
};

/* Letter case is ignored, and "-", "_" and a space are alike. */
static bool is_among(const char *word, const char *words)
{
    char plain[LONGEST_WORD] = { 0 };
    size_t length = 0;

    for (; word && word[length] && length < LONGEST_WORD - 1; length++)
        plain[length] =
            (char)(strchr("- ", word[length]) ? '_' : tolower((unsigned char)word[length]));
    for (; length > 0 && *words; words = strchr(words, ' ') + 1) {
        const size_t size = strcspn(words, "+ ");

        if (size > length ||
            memcmp(*words == '_' ? plain + length - size : plain, words, size) != 0)
            continue;
        if (*words == '_' || size == length || (words[size] == '+' && !is_letter(plain[size])))
            return true;
    }
    return false;
}

enum progress progress_of(const char *status)
{
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (is_among(status, meanings[i].words))
            return meanings[i].progress;
    }
    return PROGRESS_UNKNOWN;
}

enum verdict verdict_of(const char *verdict)
{
    if (is_among(verdict, "approved approve pass passed accepted safe lgtm patch_is_correct clean "
                          "pass_with_findings approved_after_changes "))
        return VERDICT_APPROVED;
    if (is_among(verdict, REJECTED))
        return VERDICT_REJECTED;
    return is_among(verdict, "pending not_requested ") ? VERDICT_PENDING : VERDICT_NONE;
}

const char *status_of_work(const char *status, bool is_from_document)
{
    return is_from_document && text_equal(status, "approved") ? "planned" : status;
}

bool status_is_unsuccessful(const char *status)
{
    const enum progress progress = progress_of(status);

    return progress == PROGRESS_FAILED || progress == PROGRESS_STOPPED;
}

bool status_is_out_of_rounds(const char *status)
{
    return is_among(status, OUT_OF_ROUNDS);
}

bool status_is_failed_review(const char *status)
{
    return is_among(
        status, "rework reworked needs_rework review_failed failed_review " REJECTED OUT_OF_ROUNDS);
}

bool status_is_only_planned(const char *status)
{
    return is_among(status, "backlog planned proposed pending todo to_do queued draft drafted "
                            "ready ready_for_dev not_started ");
}

bool status_is_being_written(const char *status)
{
    return is_among(status, BEING_WRITTEN);
}

bool status_is_under_way(const char *status)
{
    return is_among(status, UNDER_WAY);
}
