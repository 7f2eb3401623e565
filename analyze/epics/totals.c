/* An epic as a whole, from its stories. */
#include <math.h>

#include "analyze/epics/stories.h"
#include "base/text.h"

bool epic_has_begun(const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->attempts.count > 0 ||
            (!status_is_only_planned(story->status) && story->progress != PROGRESS_SKIPPED))
            return true;
    }
    if (epic->stories.count == 0)
        return !status_is_only_planned(epic->status);
    return epic->progress == PROGRESS_DONE || epic->duration_ms > 0 || epic->reported.completed > 0;
}

/* Metrics that name only the stories in trouble tell of a later success by their counts alone. */
static void clear_earlier_failures(struct epic *epic)
{
    const struct reported *reported = &epic->reported;

    if (reported->failed != 0 || reported->stories <= 0 ||
        sum_known(reported->completed, reported->skipped) < reported->stories)
        return;
    for (size_t i = 0; i < epic->stories.count; i++) {
        struct story *story = epic->stories.items[i];

        if (story->progress == PROGRESS_FAILED && story->deciding && is_known(epic->end_ms) &&
            story->deciding->place.time_ms <= epic->end_ms) {
            story->status = "completed";
            story->progress = PROGRESS_DONE;
        }
    }
}

/*
 * A plan lists all its stories from the start, and nobody need close the epic in it. A workflow
 * that recorded a start and no end is still running, and may list only the stories so far.
 */
void epic_settle(struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (is_known(story->chunks_planned) || is_known(story->test_attempts))
            epic->has_counts_only = false;
    }
    if (epic->has_counts_only)
        clear_earlier_failures(epic);
    const struct epic_totals totals = epic_add_up(epic);
    const bool is_running = is_known(epic->start_ms) && !is_known(epic->end_ms);

    epic->progress = progress_of(epic->status);
    if (epic->progress <= PROGRESS_OPEN && !is_running && totals.completed > 0 &&
        totals.completed + totals.skipped == totals.stories)
        epic->progress = PROGRESS_DONE;
}

static bool can_be_checked(const struct story *story)
{
    return is_known(story->tests_passed) || is_known(story->integration_tests_passed) ||
           is_known(story->chunks_failed) || is_known(story->chunks_skipped) ||
           (story->review && story->review->has_issues);
}

/* Fills in the stories that have no row. An unfinished summary has no total yet. */
static void take_summary(struct epic_totals *totals, const struct epic *epic)
{
    const struct reported *reported = &epic->reported;
    const int64_t counted = known_or(reported->completed, 0) + known_or(reported->failed, 0);

    totals->stories = larger(totals->stories, known_or(reported->stories, counted));
    int64_t rest =
        totals->stories - totals->completed - totals->failed - totals->skipped - totals->open;
    int64_t *const counts[] = { &totals->completed, &totals->failed, &totals->skipped };
    const int64_t claims[] = { reported->completed, reported->failed, reported->skipped };

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const int64_t more = smaller_known(larger(claims[i], *counts[i]) - *counts[i], rest);

        *counts[i] += more;
        rest -= more;
    }
    if (progress_of(epic->status) == PROGRESS_OPEN)
        totals->open += rest;
}

struct epic_totals epic_add_up(const struct epic *epic)
{
    struct epic_totals totals = {
        .stories = larger((int64_t)epic->stories.count, epic->tasks_planned),
        .chunks_planned = UNKNOWN,
        .chunks_completed = UNKNOWN,
        .retries = UNKNOWN,
        .rounds = UNKNOWN,
        .planner_ms = UNKNOWN,
        .tokens = UNKNOWN,
        .cost_usd = NAN,
        .work_ms = UNKNOWN,
    };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        totals.completed += story->progress == PROGRESS_DONE;
        totals.in_name_only += story_is_done_in_name_only(story);
        totals.checked += story->progress == PROGRESS_DONE && can_be_checked(story);
        totals.open += story->progress == PROGRESS_OPEN;
        totals.failed += story->progress == PROGRESS_FAILED;
        totals.skipped += story->progress == PROGRESS_SKIPPED;
        totals.chunks_planned = sum_known(totals.chunks_planned, story->chunks_planned);
        totals.chunks_completed = sum_known(totals.chunks_completed, story->chunks_completed);
        totals.retries = sum_known(totals.retries, story->retries);
        totals.rounds = sum_known(totals.rounds, story_rounds(story));
        totals.planner_ms = sum_known(totals.planner_ms, story->planner_ms);
        totals.work_ms = sum_known(totals.work_ms, story->duration_ms);
        totals.tokens = sum_known(totals.tokens, story->tokens);
        if (!isnan(story->cost_usd))
            totals.cost_usd = story->cost_usd + (isnan(totals.cost_usd) ? 0 : totals.cost_usd);
    }
    totals.tokens = known_or(totals.tokens, epic->tokens);
    if (epic->has_counts_only)
        totals.rounds = UNKNOWN;
    if ((epic->stories.count == 0 || epic->has_counts_only) && is_known(epic->reported.completed))
        take_summary(&totals, epic);
    /* A resumed run passes over what an earlier one finished, whose log we may not have. */
    const int64_t at_most = totals.stories - totals.failed - totals.skipped - totals.open;

    if (is_known(epic->tasks_completed))
        totals.completed = larger(totals.completed, smaller_known(epic->tasks_completed, at_most));
    return totals;
}

int64_t epic_count_in_name_only(const struct epic_totals *totals)
{
    return totals->checked > 0 ? totals->in_name_only : UNKNOWN;
}

const char *epic_label(struct arena *arena, const struct epic *epic)
{
    return is_digit(epic->place.id[0]) ? arena_printf(arena, "epic %s", epic->place.id)
                                       : epic->place.id;
}

const char *epic_full_label(struct arena *arena, const struct epic *epic)
{
    if (!epic->title)
        return epic_label(arena, epic);
    return arena_printf(arena, "%s (%s)", epic_label(arena, epic), epic->title);
}
