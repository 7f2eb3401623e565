/* What the workflow did about failure: skipping dependent chunks, and fixing tests. */
#include "analyze/epics/questions.h"
#include "analyze/stats/stats.h"
#include "base/buf.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    MOST_NAMED = 3
};

struct skips {
    int64_t planned;
    int64_t failed;
    int64_t skipped;
    int64_t items; /* that the skipped chunks held */
    int64_t stories;
    struct strings completed; /* all the same */
    struct sample ran_ms;
};

static void count_skips(struct arena *arena, struct skips *skips, const struct story *story)
{
    if (!is_known(story->chunks_skipped))
        return;
    skips->planned = sum_known(skips->planned, story->chunks_planned);
    skips->failed = sum_known(skips->failed, story->chunks_failed);
    skips->skipped = sum_known(skips->skipped, story->chunks_skipped);
    skips->stories += story->chunks_skipped > 0;
    if (story->chunks_skipped > 0 && story->progress == PROGRESS_DONE)
        strings_add(arena, &skips->completed, story->place.id);
    for (size_t i = 0; i < story->chunks.count; i++) {
        const struct chunk *chunk = &story->chunks.items[i];

        if (chunk_was_skipped(chunk))
            skips->items = sum_known(skips->items, chunk->items);
        else
            sample_add(arena, &skips->ran_ms, chunk->duration_ms);
    }
}

static const char *describe_skips(struct arena *arena, const struct skips *skips, int64_t saved_ms)
{
    struct buf text = { 0 };

    buf_printf(&text, "%s in %s never ran, after one that %s needed had failed.",
               phrase_count(arena, skips->skipped, "chunk"),
               phrase_count(arena, skips->stories, "story"), skips->skipped == 1 ? "it" : "they");
    if (is_known(saved_ms))
        buf_printf(&text, " At the median time of a chunk, that saved an estimated %s.",
                   phrase_duration(arena, saved_ms));
    if (skips->items > 0)
        buf_printf(&text, " It left %s undone.", phrase_count(arena, skips->items, "task"));
    if (skips->completed.count > 0)
        buf_printf(&text, " %s %s marked completed all the same.",
                   phrase_list(arena, &skips->completed, MOST_NAMED),
                   skips->completed.count == 1 ? "was" : "were");
    return buf_finish(&text, arena);
}

void answer_skips(const struct inquiry *inquiry, struct answer *answer)
{
    struct arena *arena = inquiry->arena;
    struct skips skips = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < inquiry->stories.count; i++)
        count_skips(arena, &skips, inquiry->stories.items[i]);
    const int64_t median_ms = sample_quantile(&skips.ran_ms, 0.5);
    const bool can_estimate =
        median_ms > 0 && skips.skipped >= 0 && skips.skipped <= INT64_MAX / median_ms;
    const int64_t saved_ms = can_estimate ? median_ms * skips.skipped : UNKNOWN;

    member_set_integer(answer->counts, "chunks", skips.planned);
    member_set_integer(answer->counts, "failed", skips.failed);
    member_set_integer(answer->counts, "skipped", skips.skipped);
    member_set_integer(answer->counts, "tasks_blocked", skips.items);
    member_set_integer(answer->counts, "estimated_saved_ms", saved_ms);
    if (!is_known(skips.skipped) || (skips.skipped == 0 && skips.planned <= 0))
        answer->need =
            "each story's chunks_skipped, or dependency_failed as a chunk's failure_reason";
    else if (skips.skipped == 0)
        answer->text = arena_printf(arena, "Nothing: none of %s was skipped.",
                                    phrase_count(arena, skips.planned, "chunk"));
    else
        answer->text = describe_skips(arena, &skips, saved_ms);
}

struct fixes {
    struct rate first_try;
    struct rate fixed; /* of the stories that tried again */
    int64_t attempts;  /* after the first */
    int64_t fixed_at_second;
    int64_t at_limit; /* and still failing */
    struct strings unfixed;
};

static void count_fixes(const struct inquiry *inquiry, struct fixes *fixes,
                        const struct story *story)
{
    const bool has_passed = story->tests_passed == 1;

    if (story->test_attempts < 1 || !is_known(story->tests_passed) ||
        (story->progress == PROGRESS_OPEN && !has_passed))
        return;
    rate_count(&fixes->first_try, has_passed && story->test_attempts == 1);
    if (story->test_attempts == 1)
        return;
    rate_count(&fixes->fixed, has_passed);
    fixes->attempts += story->test_attempts - 1;
    fixes->fixed_at_second += has_passed && story->test_attempts == 2;
    if (has_passed)
        return;
    fixes->at_limit += story->test_attempts >= inquiry->settings->workflow.max_test_attempts;
    strings_add(inquiry->arena, &fixes->unfixed, story->place.id);
}

static const char *describe_fixes(struct arena *arena, const struct fixes *fixes)
{
    struct buf text = { 0 };

    buf_printf(&text, "Tests passed at once in %s of %s",
               phrase_number(arena, fixes->first_try.hits),
               phrase_count(arena, fixes->first_try.total, "story"));
    if (fixes->fixed.total == 0) {
        buf_puts(&text, ", and no fix was tried.");
        return buf_finish(&text, arena);
    }
    if (fixes->fixed.total == 1)
        buf_printf(&text, ". One story took %s, %s",
                   phrase_count(arena, fixes->attempts, "fix attempt"),
                   fixes->fixed.hits ? "and then passed" : "in vain");
    else
        buf_printf(&text, ". %s took %s, after which %s passed",
                   phrase_count(arena, fixes->fixed.total, "story"),
                   phrase_count(arena, fixes->attempts, "fix attempt"),
                   fixes->fixed.hits ? phrase_number(arena, fixes->fixed.hits) : "none");
    if (fixes->fixed.hits > 0 && fixes->fixed.total > 1)
        buf_printf(&text, " (%s with the first fix)", phrase_number(arena, fixes->fixed_at_second));
    buf_putc(&text, '.');
    if (fixes->unfixed.count > 0)
        buf_printf(&text, " They still failed in %s.",
                   phrase_list(arena, &fixes->unfixed, MOST_NAMED));
    return buf_finish(&text, arena);
}

void answer_test_fixes(const struct inquiry *inquiry, struct answer *answer)
{
    struct fixes fixes = { 0 };

    for (size_t i = 0; i < inquiry->stories.count; i++)
        count_fixes(inquiry, &fixes, inquiry->stories.items[i]);
    member_set_integer(answer->counts, "stories", fixes.first_try.total);
    if (fixes.first_try.total == 0) {
        answer->need = "each story's test_attempts and tests_passed";
        return;
    }
    member_set_integer(answer->counts, "first_try", fixes.first_try.hits);
    member_set_integer(answer->counts, "tried_fixes", fixes.fixed.total);
    member_set_integer(answer->counts, "fixed", fixes.fixed.hits);
    member_set_integer(answer->counts, "fix_attempts", fixes.attempts);
    member_set_integer(answer->counts, "failing_at_limit", fixes.at_limit);
    answer->text = describe_fixes(inquiry->arena, &fixes);
}
