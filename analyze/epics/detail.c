/* One epic in words, charts and tables. */
#include <math.h>

#include "analyze/epics/epics.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    LONGEST_TITLE = 48,
    MOST_BARS = 30,
    MOST_STORIES_LISTED = 200
};

const char *epic_describe_duration(struct arena *arena, const struct epic *epic)
{
    const char *duration = phrase_duration(arena, epic->duration_ms);

    return epic->is_estimated && epic->duration_ms > 0
               ? arena_printf(arena, "an estimated %s", duration)
               : duration;
}

const char *epic_describe_outcome(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals totals = epic_add_up(epic);
    const bool is_under_way = totals.open > 0 || epic->progress == PROGRESS_OPEN;
    struct strings rest = { 0 };
    struct buf text = { 0 };

    if (totals.stories == 0)
        return "has no stories on record";
    if (!epic_has_begun(epic) && totals.open == totals.stories)
        return arena_printf(arena, "has not begun, with %s planned",
                            phrase_count(arena, totals.stories, "story"));
    buf_printf(&text, "%s %s of %s", is_under_way ? "has so far completed" : "completed",
               phrase_number(arena, totals.completed),
               phrase_count(arena, totals.stories, "story"));
    if (epic->duration_ms > 0)
        buf_printf(&text, " in %s", epic_describe_duration(arena, epic));
    if (epic->duration_ms > 0 && epic->replaced_ms > 0)
        buf_printf(&text, " (%s as first measured)", phrase_duration(arena, epic->replaced_ms));
    if (totals.in_name_only > 0)
        buf_printf(&text, ", %" PRId64 " of them in name only", totals.in_name_only);
    if (totals.failed > 0)
        strings_add(arena, &rest, arena_printf(arena, "%" PRId64 " failed", totals.failed));
    if (totals.skipped > 0)
        strings_add(arena, &rest,
                    arena_printf(arena, "%" PRId64 " %s skipped", totals.skipped,
                                 totals.skipped == 1 ? "was" : "were"));
    if (totals.open > 0)
        strings_add(arena, &rest,
                    arena_printf(arena, "%" PRId64 " %s still open", totals.open,
                                 totals.open == 1 ? "is" : "are"));
    if (rest.count > 0)
        buf_printf(&text, "; %s", phrase_list(arena, &rest, rest.count));
    return buf_finish(&text, arena);
}

/* The time of chunks that failed, or of attempts that did not get through. */
static int64_t lost_time(const struct story *story)
{
    int64_t lost_ms = 0;

    for (size_t i = 0; i < story->chunks.count; i++) {
        if (story->chunks.items[i].success == 0)
            lost_ms += known_or(story->chunks.items[i].duration_ms, 0);
    }
    for (size_t i = 0; i < story->attempts.count; i++) {
        if (progress_of(story->attempts.items[i]->status) == PROGRESS_FAILED)
            lost_ms += known_or(story->attempts.items[i]->duration_ms, 0);
    }
    return smaller_known(lost_ms, known_or(story->implementation_ms, 0));
}

static void add_part(struct arena *arena, struct chart_series *series, double x,
                     int64_t duration_ms)
{
    if (duration_ms > 0)
        chart_add_point(arena, series, x, (double)duration_ms)->tooltip =
            arena_printf(arena, "%s: %s", series->name, phrase_duration(arena, duration_ms));
}

static void chart_time(struct arena *arena, struct section *section, const struct epic *epic)
{
    struct chart *chart = section_add_chart(
        arena, section, CHART_BARS,
        arena_printf(arena, "Recorded agent time per story: %s", epic_label(arena, epic)));
    struct chart_series *planning =
        chart_add_series(arena, chart, "Planning", MARK_COLUMNS, TONE_SECONDARY);
    struct chart_series *work =
        chart_add_series(arena, chart, "Implementation", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *lost =
        chart_add_series(arena, chart, "Work that failed", MARK_COLUMNS, TONE_BAD);
    struct chart_series *checks =
        chart_add_series(arena, chart, "Tests and review", MARK_COLUMNS, TONE_TERTIARY);
    struct chart_series *rest =
        chart_add_series(arena, chart, "Not broken down", MARK_COLUMNS, TONE_MUTED);
    const struct story *longest = NULL;

    chart->unit = UNIT_DURATION_MS;

    for (size_t i = 0; i < epic->stories.count && chart->labels.count < MOST_BARS; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->duration_ms <= 0)
            continue;
        const double x = chart_add_bar(arena, chart, story->place.id, NULL);
        const int64_t others_ms = known_or(story->planner_ms, 0) + known_or(story->checking_ms, 0);
        const int64_t work_ms = known_or(story->implementation_ms, story->duration_ms - others_ms);

        add_part(arena, planning, x, story->planner_ms);
        add_part(arena, work, x, work_ms - lost_time(story));
        add_part(arena, lost, x, lost_time(story));
        add_part(arena, checks, x, story->checking_ms);
        add_part(arena, rest, x, story->duration_ms - others_ms - work_ms);
        if (!longest || story->duration_ms > longest->duration_ms)
            longest = story;
    }
    if (longest)
        chart->description = arena_printf(arena, "%s took the longest, %s.", longest->place.id,
                                          phrase_duration(arena, longest->duration_ms));
}

static void add_outcome(struct arena *arena, struct table *table, const struct story *story)
{
    if (story_is_done_in_name_only(story))
        table_add_toned(arena, table, "in name only", TONE_WARNING);
    else if (story->progress == PROGRESS_DONE)
        table_add_toned(arena, table, "completed", TONE_GOOD);
    else if (story->progress == PROGRESS_FAILED)
        table_add_toned(arena, table, story_describe_failure(arena, story), TONE_BAD);
    else
        table_add_toned(arena, table, story->status, TONE_MUTED);
}

static void add_tests(struct arena *arena, struct table *table, const struct story *story)
{
    const char *tries =
        story->test_attempts > 1
            ? arena_printf(arena, " (%s)", phrase_count(arena, story->test_attempts, "try"))
            : "";

    if (!is_known(story->tests_passed))
        table_add(arena, table, NULL);
    else
        table_add_toned(arena, table,
                        arena_printf(arena, "%s%s", story->tests_passed ? "pass" : "fail", tries),
                        story->tests_passed ? TONE_PLAIN : TONE_BAD);
}

static const char *describe_cost(struct arena *arena, const struct story *story)
{
    const char *cost = phrase_dollars_and_cents(arena, story->cost_usd);

    if (!story->is_cost_lower_bound || isnan(story->cost_usd))
        return cost;
    return arena_printf(arena, "at least %s",
                        *cost == '<' ? phrase_dollars_and_cents(arena, 0) : cost);
}

static void add_story_table(struct arena *arena, struct section *section, const struct epic *epic)
{
    const char *which = epic->stories.count > MOST_STORIES_LISTED
                            ? arena_printf(arena, "The first %d stories", MOST_STORIES_LISTED)
                            : "Stories";
    struct table *table = section_add_table(
        arena, section, arena_printf(arena, "%s of %s", which, epic_full_label(arena, epic)),
        "Story|Title|Outcome|>Chunks done|>Chunk retries|Tests|>Attempts|>Rounds|"
        ">Commits|Ended|>Time|>Tokens|>Cost");

    for (size_t i = 0; i < epic->stories.count && i < MOST_STORIES_LISTED; i++) {
        const struct story *story = epic->stories.items[i];
        const int64_t review_rounds = story->review ? story->review->rounds : UNKNOWN;

        table_add(arena, table, story->place.id);
        table_add(arena, table,
                  story_title_is_its_id(arena, story)
                      ? NULL
                      : text_shorten(arena, story->title, LONGEST_TITLE));
        add_outcome(arena, table, story);
        table_add(arena, table, phrase_of(arena, story->chunks_completed, story->chunks_planned));
        table_add(arena, table, phrase_number(arena, story->retries));
        add_tests(arena, table, story);
        table_add(arena, table,
                  story->attempts.count ? phrase_number(arena, (int64_t)story->attempts.count)
                                        : NULL);
        table_add(arena, table, phrase_number(arena, known_or(story_rounds(story), review_rounds)));
        table_add(arena, table,
                  epic->joined.commits ? phrase_number(arena, (int64_t)story->commits.count)
                                       : NULL);
        table_add(arena, table,
                  is_known(story->end_ms) ? timestamp_date(arena, story->end_ms, ZONE_LOCAL)
                                          : NULL);
        table_add(arena, table, phrase_duration(arena, story->duration_ms));
        table_add(arena, table, phrase_magnitude(arena, story->tokens));
        table_add(arena, table, describe_cost(arena, story));
    }
}

void epic_add_detail(struct arena *arena, struct section *section, const struct epic *epic)
{
    chart_time(arena, section, epic);
    add_story_table(arena, section, epic);
}
