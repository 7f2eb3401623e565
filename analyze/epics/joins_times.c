/* When stories and epics began and ended, from the best evidence that each has. */
#include "analyze/epics/joins.h"
#include "analyze/epics/records.h"
#include "base/text.h"
#include "base/timestamp.h"

struct span_of_time {
    int64_t start_ms;
    int64_t end_ms;
};

/* A commit's time is exact, whatever it is for the facts in its files. */
static int64_t dated_ms(const struct place *place)
{
    return place->clock == CLOCK_DATED ? place->time_ms : UNKNOWN;
}

static struct span_of_time span_of_attempts(const struct story *story)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < story->attempts.count; i++) {
        const struct attempt *attempt = story->attempts.items[i];
        const int64_t start_ms = place_recorded_ms(&attempt->place);

        span.start_ms = smaller_known(span.start_ms, start_ms);
        if (is_known(attempt->end_ms))
            span.end_ms = larger(span.end_ms, attempt->end_ms);
        else if (is_known(start_ms) && is_known(attempt->duration_ms))
            span.end_ms = larger(span.end_ms, start_ms + attempt->duration_ms);
    }
    return span;
}

/* A gate notes a commit's hash with the time of its own state; only git gives the subject. */
static struct span_of_time span_of_commits(const struct story *story)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];
        const int64_t time_ms =
            commit->subject ? dated_ms(&commit->place) : place_recorded_ms(&commit->place);

        span.start_ms = smaller_known(span.start_ms, time_ms);
        span.end_ms = larger(span.end_ms, time_ms);
    }
    return span;
}

/* From first being marked as under way to last being marked as done. */
static struct span_of_time span_of_status(const struct story *story)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *revision = &story->revisions.items[i];

        if (!text_equal(revision->field, "status"))
            continue;
        if (status_is_being_written(revision->new_value))
            span.start_ms = smaller_known(span.start_ms, dated_ms(&revision->place));
        else if (story->progress == PROGRESS_DONE &&
                 progress_of(revision->new_value) == PROGRESS_DONE &&
                 progress_of(revision->old_value) != PROGRESS_DONE)
            span.end_ms = larger(span.end_ms, dated_ms(&revision->place));
    }
    return span;
}

/* Fills what is still unknown, without letting a story end before it begins. */
static void fill_times(struct story *story, struct span_of_time span, enum story_times times)
{
    const bool takes_end = !is_known(story->end_ms) && is_known(span.end_ms) &&
                           span.end_ms >= story->start_ms && story->progress != PROGRESS_OPEN;

    if (takes_end)
        story->end_ms = span.end_ms;
    const bool takes_start = !is_known(story->start_ms) && is_known(span.start_ms) &&
                             span.start_ms <= known_or(story->end_ms, INT64_MAX);

    if (takes_start)
        story->start_ms = span.start_ms;
    if ((takes_start || takes_end) && story->times < times)
        story->times = times;
}

/* A document's date is when it was planned, and metrics date each story by their epic's start. */
static bool has_borrowed_start(const struct story *story, const struct epic *epic)
{
    if (story->has_document && story->start_ms % DAY_MS == 0)
        return true;
    return !is_known(story->end_ms) && is_known(story->chunks_planned) &&
           story->start_ms == epic->own.start_ms;
}

static void settle_story_times(struct story *story, const struct epic *epic)
{
    if (has_borrowed_start(story, epic))
        story->start_ms = UNKNOWN;
    places_sort(story->commits.items, story->commits.count, sizeof *story->commits.items);
    places_sort(story->revisions.items, story->revisions.count, sizeof *story->revisions.items);
    ARRAY_SORT(&story->joined_ids, text_order_naturally);
    struct span_of_time commits = span_of_commits(story);
    const struct span_of_time status = span_of_status(story);

    if (is_known(story->start_ms) || is_known(story->end_ms))
        story->times = TIMES_RECORDED;
    fill_times(story, span_of_attempts(story), TIMES_ATTEMPTS);
    fill_times(story, (struct span_of_time){ UNKNOWN, status.end_ms }, TIMES_STATUS);
    commits.start_ms = smaller_known(commits.start_ms, status.start_ms);
    fill_times(story, commits, TIMES_COMMITS);
}

void epic_settle_times(struct epic *epic)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };
    struct place *latest = &epic->place;

    places_sort(epic->revisions.items, epic->revisions.count, sizeof *epic->revisions.items);
    places_sort(epic->actions.items, epic->actions.count, sizeof *epic->actions.items);
    for (size_t i = 0; i < epic->stories.count; i++) {
        struct story *story = epic->stories.items[i];

        settle_story_times(story, epic);
        span.start_ms = smaller_known(span.start_ms, smaller_known(story->start_ms, story->end_ms));
        span.end_ms = larger(span.end_ms, larger(story->start_ms, story->end_ms));
    }
    /* A commit that merely plans an epic's stories does not start it. */
    if (!epic_has_begun(epic))
        return;
    epic->start_ms = known_or(epic->start_ms, span.start_ms);
    epic->end_ms = known_or(epic->end_ms, span.end_ms);
    if (is_known(epic->end_ms) && epic->end_ms > place_recorded_ms(latest)) {
        latest->time_ms = latest->sort_ms = epic->end_ms;
        latest->clock = CLOCK_DATED;
        latest->is_upper_bound = false;
    }
}
