/* The stories of an epic along its time. */
#include "analyze/retro/retro.h"
#include "base/timestamp.h"
#include "model/section.h"

enum layer {
    LAYER_DONE,
    LAYER_IN_NAME_ONLY,
    LAYER_FAILED,
    LAYER_UNFINISHED,
    LAYER_COMMIT,
    LAYER_MARKED
};

struct timeline {
    struct arena *arena;
    struct chart *chart;
    int64_t origin_ms;
};

static enum layer layer_of(const struct story *story)
{
    if (story->progress == PROGRESS_DONE)
        return story->is_in_name_only ? LAYER_IN_NAME_ONLY : LAYER_DONE;
    return story->progress == PROGRESS_FAILED ? LAYER_FAILED : LAYER_UNFINISHED;
}

/* To the last row. */
static struct chart_point *add_point(const struct timeline *timeline, enum layer layer,
                                     int64_t time_ms)
{
    const struct chart *chart = timeline->chart;

    return chart_add_point(timeline->arena, chart->series.items[layer],
                           (double)chart->labels.count - 1,
                           (double)(time_ms - timeline->origin_ms));
}

static void add_span(const struct timeline *timeline, enum layer layer, int64_t from_ms,
                     int64_t to_ms)
{
    struct chart_point *point = add_point(timeline, layer, to_ms);

    point->low = (double)(from_ms - timeline->origin_ms);
    point->tooltip = phrase_duration(timeline->arena, to_ms - from_ms);
}

static void add_moment(const struct timeline *timeline, enum layer layer, int64_t time_ms,
                       const char *text)
{
    add_point(timeline, layer, time_ms)->tooltip =
        arena_printf(timeline->arena, "%s: %s", timestamp_minute(timeline->arena, time_ms), text);
}

static void add_story(const struct timeline *timeline, const struct story *story, int64_t end_ms)
{
    chart_add_bar(timeline->arena, timeline->chart, story->place.id, NULL);
    if (story->times != TIMES_ATTEMPTS && is_known(story->start_ms) &&
        story->end_ms > story->start_ms)
        add_span(timeline, layer_of(story), story->start_ms, story->end_ms);
    /* The pauses between attempts are no work, so each has a bar of its own. */
    for (const struct attempt *attempt = story->attempts; attempt; attempt = attempt->next) {
        const int64_t start_ms = attempt->place.time_ms;
        const bool has_failed = progress_of(attempt->status) == PROGRESS_FAILED;

        if (story->times == TIMES_ATTEMPTS && start_ms >= timeline->origin_ms &&
            attempt->end_ms >= start_ms)
            add_span(timeline, has_failed ? LAYER_FAILED : layer_of(story), start_ms,
                     attempt->end_ms);
    }
    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];

        if (commit->place.time_ms >= timeline->origin_ms && commit->place.time_ms <= end_ms)
            add_moment(timeline, LAYER_COMMIT, commit->place.time_ms,
                       text_or(commit->subject, "a commit"));
    }
    if (story->times == TIMES_STATUS && is_known(story->end_ms))
        add_moment(timeline, LAYER_MARKED, story->end_ms, "marked done");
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

static bool draw_by_clock(struct arena *arena, struct chart *chart, const struct epic *epic)
{
    ARRAY(const struct story *) timed = { 0 };
    int64_t end_ms = epic->end_ms;
    bool rests_on_git = false;

    for (const struct story *story = epic->stories; story; story = story->next) {
        if (!is_known(first_moment(story)))
            continue;
        *ARRAY_PUSH(arena, &timed) = story;
        end_ms = larger(end_ms, larger(story->start_ms, story->end_ms));
        rests_on_git |= story->times == TIMES_COMMITS || story->times == TIMES_STATUS;
    }
    ARRAY_SORT(&timed, earliest_first);
    if (timed.count == 0 || end_ms == first_moment(timed.items[0]))
        return false;
    const struct timeline timeline = { arena, chart, first_moment(timed.items[0]) };

    for (size_t i = 0; i < timed.count; i++)
        add_story(&timeline, timed.items[i], end_ms);
    chart->x_title =
        arena_printf(arena, "Time since %s", timestamp_minute(arena, timeline.origin_ms));
    chart->description =
        arena_printf(arena, "%s came first and %s last.%s", timed.items[0]->place.id,
                     timed.items[timed.count - 1]->place.id,
                     rests_on_git ? " The times are those of commits, so the work before a story's "
                                    "first commit is not shown."
                                  : "");
    return true;
}

/* Epic metrics give each story's agent time, but not when it began. */
static void draw_end_to_end(struct arena *arena, struct chart *chart, const struct epic *epic)
{
    int64_t elapsed_ms = 0;

    for (const struct story *story = epic->stories; story; story = story->next) {
        if (story->duration_ms <= 0)
            continue;
        chart_add_bar(arena, chart, story->place.id, NULL);
        add_span(&(struct timeline){ arena, chart }, layer_of(story), elapsed_ms,
                 elapsed_ms + story->duration_ms);
        elapsed_ms += story->duration_ms;
    }
    chart->x_title = "Agent time, added up";
    chart->description = "When each story began is not recorded, so their agent times are "
                         "laid end to end, in the order of the record.";
}

void retro_add_timeline(struct arena *arena, struct section *section, const struct epic *epic)
{
    static const struct bar_part parts[] = { { "Completed", TONE_PRIMARY },
                                             { "In name only", TONE_WARNING },
                                             { "Failed", TONE_BAD },
                                             { "Unfinished", TONE_MUTED },
                                             { 0 } };
    struct chart *chart =
        bars_new(arena, section, "Timeline of the stories", UNIT_DURATION_MS, parts);
    const bool ran_side_by_side = epic->totals.work_ms > known_or(epic->duration_ms, INT64_MAX);

    chart->kind = CHART_TIMELINE;
    chart_add_series(arena, chart, "Commit", MARK_POINTS, TONE_PLAIN);
    chart_add_series(arena, chart, "Marked done", MARK_POINTS, TONE_GOOD);
    if (!draw_by_clock(arena, chart, epic) && !ran_side_by_side)
        draw_end_to_end(arena, chart, epic);
}
