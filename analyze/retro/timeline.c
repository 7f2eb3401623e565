/* The stories of an epic along its time. */
#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

struct timeline {
    struct arena *arena;
    struct chart *chart;
    int64_t origin_ms;
    struct chart_series *done;
    struct chart_series *in_name_only;
    struct chart_series *failed;
    struct chart_series *other;
    struct chart_series *commits;
    struct chart_series *finishes;
};

static struct timeline begin(struct arena *arena, struct section *section, int64_t origin_ms)
{
    struct chart *chart =
        section_add_chart(arena, section, CHART_TIMELINE, "Timeline of the stories");
    struct timeline timeline = { arena, chart, origin_ms };

    chart->unit = UNIT_DURATION_MS;
    timeline.done = chart_add_series(arena, chart, "Completed", MARK_COLUMNS, TONE_PRIMARY);
    timeline.in_name_only =
        chart_add_series(arena, chart, "In name only", MARK_COLUMNS, TONE_WARNING);
    timeline.failed = chart_add_series(arena, chart, "Failed", MARK_COLUMNS, TONE_BAD);
    timeline.other = chart_add_series(arena, chart, "Unfinished", MARK_COLUMNS, TONE_MUTED);
    timeline.commits = chart_add_series(arena, chart, "Commit", MARK_POINTS, TONE_PLAIN);
    timeline.finishes = chart_add_series(arena, chart, "Marked done", MARK_POINTS, TONE_GOOD);
    return timeline;
}

static struct chart_series *series_of(const struct timeline *timeline, const struct story *story)
{
    if (story_is_done_in_name_only(story))
        return timeline->in_name_only;
    if (story->progress == PROGRESS_DONE)
        return timeline->done;
    return story->progress == PROGRESS_FAILED ? timeline->failed : timeline->other;
}

static void add_span(const struct timeline *timeline, struct chart_series *series, double row,
                     int64_t from_ms, int64_t to_ms)
{
    struct chart_point *point =
        chart_add_point(timeline->arena, series, row, (double)(to_ms - timeline->origin_ms));

    point->low = (double)(from_ms - timeline->origin_ms);
    point->tooltip = phrase_duration(timeline->arena, to_ms - from_ms);
}

static void add_moment(const struct timeline *timeline, struct chart_series *series, double row,
                       int64_t time_ms, const char *text)
{
    chart_add_point(timeline->arena, series, row, (double)(time_ms - timeline->origin_ms))
        ->tooltip =
        arena_printf(timeline->arena, "%s: %s", timestamp_minute(timeline->arena, time_ms), text);
}

/* The pauses between attempts are no work, so each has a bar of its own. */
static void add_attempts(const struct timeline *timeline, const struct story *story, double row)
{
    for (size_t i = 0; i < story->attempts.count; i++) {
        const struct attempt *attempt = story->attempts.items[i];
        const bool has_failed = progress_of(attempt->status) == PROGRESS_FAILED;

        if (attempt->place.time_ms >= timeline->origin_ms &&
            attempt->end_ms >= attempt->place.time_ms)
            add_span(timeline, has_failed ? timeline->failed : series_of(timeline, story), row,
                     attempt->place.time_ms, attempt->end_ms);
    }
}

static void add_story(const struct timeline *timeline, const struct story *story,
                      int64_t epic_end_ms)
{
    const double row = chart_add_bar(timeline->arena, timeline->chart, story->place.id, NULL);

    if (story->times == TIMES_ATTEMPTS)
        add_attempts(timeline, story, row);
    else if (is_known(story->start_ms) && story->end_ms > story->start_ms)
        add_span(timeline, series_of(timeline, story), row, story->start_ms, story->end_ms);
    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];

        if (commit->place.time_ms >= timeline->origin_ms && commit->place.time_ms <= epic_end_ms)
            add_moment(timeline, timeline->commits, row, commit->place.time_ms,
                       text_or(commit->subject, "a commit"));
    }
    if (story->times == TIMES_STATUS && is_known(story->end_ms))
        add_moment(timeline, timeline->finishes, row, story->end_ms, "marked done");
}

static int64_t first_moment(const struct story *story)
{
    return smaller_known(story->start_ms, story->end_ms);
}

static int earliest_first(const void *a, const void *b)
{
    const struct story *first = *(const struct story *const *)a;
    const struct story *second = *(const struct story *const *)b;
    const int order = compare_integers(first_moment(first), first_moment(second));

    return order ? order : text_compare_naturally(first->place.id, second->place.id);
}

static const char *describe(struct arena *arena, const struct story *first,
                            const struct story *last, bool rests_on_git)
{
    return arena_printf(arena, "%s came first and %s last.%s", first->place.id, last->place.id,
                        rests_on_git ? " The times are those of commits, so the work before a "
                                       "story's first commit is not shown."
                                     : "");
}

static bool draw_by_clock(struct arena *arena, struct section *section, const struct epic *epic)
{
    ARRAY(const struct story *) timed = { 0 };
    int64_t end_ms = epic->end_ms;
    bool rests_on_git = false;

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (!is_known(first_moment(story)))
            continue;
        *ARRAY_PUSH(arena, &timed) = story;
        end_ms = larger(end_ms, larger(story->start_ms, story->end_ms));
        rests_on_git |= story->times == TIMES_COMMITS || story->times == TIMES_STATUS;
    }
    ARRAY_SORT(&timed, earliest_first);
    if (timed.count == 0 || end_ms == first_moment(timed.items[0]))
        return false;
    const struct timeline timeline = begin(arena, section, first_moment(timed.items[0]));

    for (size_t i = 0; i < timed.count; i++)
        add_story(&timeline, timed.items[i], end_ms);
    timeline.chart->x_title =
        arena_printf(arena, "Time since %s", timestamp_minute(arena, timeline.origin_ms));
    timeline.chart->description =
        describe(arena, timed.items[0], timed.items[timed.count - 1], rests_on_git);
    return true;
}

/* Epic metrics give each story's agent time, but not when it began. */
static void draw_end_to_end(struct arena *arena, struct section *section, const struct epic *epic)
{
    const struct timeline timeline = begin(arena, section, 0);
    int64_t elapsed_ms = 0;

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->duration_ms <= 0)
            continue;
        add_span(&timeline, series_of(&timeline, story),
                 chart_add_bar(arena, timeline.chart, story->place.id, NULL), elapsed_ms,
                 elapsed_ms + story->duration_ms);
        elapsed_ms += story->duration_ms;
    }
    timeline.chart->x_title = "Agent time, added up";
    timeline.chart->description = "When each story began is not recorded, so their agent times are "
                                  "laid end to end, in the order of the record.";
}

void retro_add_timeline(struct arena *arena, struct section *section, const struct epic *epic)
{
    const bool ran_side_by_side =
        is_known(epic->duration_ms) && epic->totals.work_ms > epic->duration_ms;

    if (!draw_by_clock(arena, section, epic) && !ran_side_by_side)
        draw_end_to_end(arena, section, epic);
}
