#include "analyze/epics/stories.h"

#include <math.h>

#include "base/text.h"

bool chunk_was_skipped(const struct chunk *chunk)
{
    return chunk->success == 0 && text_equal(chunk->failure_reason, "dependency_failed");
}

/* Rows say more than a story's own counts, which fill in where there are no rows. */
static void settle_chunks(struct story *story)
{
    int64_t completed = 0;
    int64_t failed = 0;
    int64_t skipped = 0;
    int64_t duration_ms = UNKNOWN;

    story->retries = UNKNOWN;
    for (size_t i = 0; i < story->chunks.count; i++) {
        const struct chunk *chunk = &story->chunks.items[i];

        completed += chunk->success == 1;
        skipped += chunk_was_skipped(chunk);
        failed += chunk->success == 0 && !chunk_was_skipped(chunk);
        story->retries = sum_known(story->retries, chunk->retries);
        duration_ms = sum_known(duration_ms, chunk->duration_ms);
    }
    story->implementation_ms = known_or(story->implementation_ms, duration_ms);
    if (completed + failed + skipped == 0)
        return;
    story->chunks_planned = larger(story->chunks_planned, (int64_t)story->chunks.count);
    story->chunks_completed = larger(story->chunks_completed, completed);
    story->chunks_failed = larger(story->chunks_failed, failed);
    story->chunks_skipped = larger(story->chunks_skipped, skipped);
}

static bool has_ended(const struct attempt *attempt)
{
    return attempt->status || attempt->timed_out == 1;
}

/* A rerun whose log breaks off says nothing against the ending before it. */
static bool has_last_word(const struct story *story, size_t index)
{
    const struct attempt *attempt = story->attempts.items[index];

    for (size_t i = index + 1; i < story->attempts.count; i++) {
        const struct attempt *later = story->attempts.items[i];

        if (later->place.clock == attempt->place.clock && has_ended(later))
            return false;
    }
    return has_ended(attempt);
}

/*
 * The last ending decides. Clocks have no order among them, so the last on any of them may pass.
 * Gives the time of all attempts.
 */
static int64_t settle_attempts(struct story *story)
{
    const struct attempt *deciding = NULL;
    int64_t duration_ms = UNKNOWN;

    for (size_t i = 0; i < story->attempts.count; i++) {
        const struct attempt *attempt = story->attempts.items[i];

        duration_ms = sum_known(duration_ms, attempt->duration_ms);
        if (has_last_word(story, i) && (!deciding || progress_of(attempt->status) == PROGRESS_DONE))
            deciding = attempt;
    }
    story->deciding = deciding;
    story->implementation_ms = known_or(story->implementation_ms, duration_ms);
    if (!deciding || progress_of(story->status) == PROGRESS_DONE)
        return duration_ms;
    if (deciding->timed_out == 1 && progress_of(deciding->status) != PROGRESS_DONE &&
        !status_is_out_of_rounds(deciding->status))
        story->status = "timeout";
    else
        story->status = text_or(deciding->status, story->status);
    return duration_ms;
}

void story_settle(struct story *story)
{
    settle_chunks(story);
    const int64_t attempts_ms = settle_attempts(story);
    const int64_t phases_ms =
        sum_known(story->planner_ms, sum_known(story->implementation_ms, story->checking_ms));

    story->progress = progress_of(story->status);
    story->cost_usd = NAN;
    story->compactions = story->items = story->items_ticked = UNKNOWN;
    /* Metrics often time only some of the phases. */
    story->duration_ms = known_or(story->duration_ms, larger(phases_ms, attempts_ms));
}

bool story_title_is_its_id(struct arena *arena, const struct story *story)
{
    char *id = text_lower(arena, story->place.id);
    char *const texts[] = { id, text_lower(arena, text_or(story->title, "")) };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        for (char *c = strpbrk(texts[i], "-_"); c; c = strpbrk(c, "-_"))
            *c = ' ';
    }
    return text_ends_with(id, texts[1]);
}

void story_take_title(struct arena *arena, struct story *story, const char *heading)
{
    const char *colon = heading ? strstr(heading, ": ") : NULL;

    if (colon && text_starts_with(text_lower(arena, heading), "story ") &&
        story_title_is_its_id(arena, story))
        story->title = text_trim(arena, colon + 1);
}

const char *story_times_name(enum story_times times)
{
    static const char *const names[] = { NULL, "recorded", "attempts", "commits", "status" };

    return names[times];
}

int64_t story_open_severe_issues(const struct story *story)
{
    const struct subject *review = story->review;

    return review && review->outcome == VERDICT_REJECTED ? grades_severe(&review->open) : 0;
}

bool story_is_done_in_name_only(const struct story *story)
{
    return story->progress == PROGRESS_DONE &&
           (story->tests_passed == 0 || story->integration_tests_passed == 0 ||
            story->chunks_failed > 0 || story->chunks_skipped > 0 ||
            story_open_severe_issues(story) > 0);
}

bool story_was_finished_off_the_record(const struct story *story)
{
    for (size_t i = 0; i < story->attempts.count; i++) {
        if (!status_is_unsuccessful(story->attempts.items[i]->status))
            return false;
    }
    return story->progress == PROGRESS_DONE && story->attempts.count > 0;
}

int64_t story_rounds(const struct story *story)
{
    int64_t rounds = UNKNOWN;

    for (size_t i = 0; i < story->attempts.count; i++)
        rounds = sum_known(rounds, story->attempts.items[i]->rounds);
    return rounds;
}
