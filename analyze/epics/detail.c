/* One epic in words, charts, tables and JSON. */
#include "analyze/epics/epics.h"
#include "model/dataset.h"
#include "model/section.h"

enum {
    LONGEST_TITLE = 48,
    MOST_BARS = 30,
    MOST_STORIES_LISTED = 200
};

static const struct {
    const char *key;
    const char *noun;
} kinds[JOINED_KIND_COUNT] = {
    { "commits", "commit" },     { "runs", "agent run" }, { "threads", "thread" },
    { "test_runs", "test run" }, { "reviews", "review" },
};

void join_counts_add_metrics(json_t *metrics, const char *key, struct join_counts counts)
{
    json_t *object = member_add_object(metrics, key);

    for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++)
        member_set_integer(object, kinds[kind].key, counts.of[kind]);
}

const char *join_counts_describe(struct arena *arena, struct join_counts counts)
{
    struct prose list = { arena };

    for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++)
        prose_count(&list, counts.of[kind], kinds[kind].noun, 1);
    return prose_list(&list);
}

const char *epic_describe_duration(struct arena *arena, const struct epic *epic)
{
    const char *duration = phrase_duration(arena, epic->duration_ms);

    return epic->is_estimated && epic->duration_ms > 0
               ? arena_printf(arena, "an estimated %s", duration)
               : duration;
}

/* What stands against the completed stories, or NULL. */
static const char *describe_rest(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals *totals = &epic->totals;
    struct prose rest = { arena };

    if (totals->failed > 0)
        prose_add(&rest, "%" PRId64 " failed", totals->failed);
    if (totals->skipped > 0)
        prose_add(&rest, "%" PRId64 " %s skipped", totals->skipped,
                  totals->skipped == 1 ? "was" : "were");
    if (totals->open > 0)
        prose_add(&rest, "%" PRId64 " %s still open", totals->open,
                  totals->open == 1 ? "is" : "are");
    if (totals->unknown > 0)
        prose_add(&rest, "the status of %" PRId64 " is not recorded", totals->unknown);
    if (epic->outcome)
        prose_add(&rest, "the team's retrospective calls the epic %s", epic->outcome);
    return prose_list(&rest);
}

const char *epic_describe_outcome(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals *totals = &epic->totals;
    const bool is_under_way = totals->open > 0 || epic->progress == PROGRESS_OPEN;
    const char *rest = describe_rest(arena, epic);
    struct buf text = { 0 };

    if (totals->stories == 0)
        return "has no stories on record";
    if (!epic->has_begun && totals->open == totals->stories)
        return arena_printf(arena, "has not begun, with %s planned",
                            phrase_count(arena, totals->stories, "story"));
    buf_printf(&text, "%s %s of %s", is_under_way ? "has so far completed" : "completed",
               phrase_number(arena, totals->completed),
               phrase_count(arena, totals->stories, "story"));
    if (epic->duration_ms > 0)
        buf_printf(&text, " in %s", epic_describe_duration(arena, epic));
    if (epic->duration_ms > 0 && epic->rewrite.measured_ms > 0)
        buf_printf(&text, " (%s as first measured)",
                   phrase_duration(arena, epic->rewrite.measured_ms));
    if (totals->in_name_only > 0)
        buf_printf(&text, ", %" PRId64 " of them in name only", totals->in_name_only);
    if (rest)
        buf_printf(&text, "; %s", rest);
    if (epic->last_run_ms > 0)
        buf_printf(&text, "; only a run over %s was timed, at %s%s",
                   phrase_count(arena, sum_known(epic->reported.completed, epic->reported.failed),
                                "story"),
                   epic->is_estimated ? "an estimated " : "",
                   phrase_duration(arena, epic->last_run_ms));
    return buf_finish(&text, arena);
}

static void chart_time(struct arena *arena, struct section *section, const struct epic *epic)
{
    static const struct bar_part parts[] = {
        { "Planning", TONE_SECONDARY },    { "Implementation", TONE_PRIMARY },
        { "Work that failed", TONE_BAD },  { "Tests and review", TONE_TERTIARY },
        { "Not broken down", TONE_MUTED }, { 0 },
    };
    const char *title =
        arena_printf(arena, "Recorded agent time per story: %s", epic_label(arena, epic));
    struct chart *chart = bars_new(arena, section, title, UNIT_DURATION_MS, parts);
    const struct story *longest = NULL;

    for (const struct story *story = epic->stories; story; story = story->next) {
        if (story->duration_ms <= 0 || chart->labels.count >= MOST_BARS)
            continue;
        const int64_t rest_ms =
            story->duration_ms - known_or(story->planner_ms, 0) - known_or(story->checking_ms, 0);
        const int64_t work_ms = known_or(story->implementation_ms, rest_ms);
        const int64_t lost_ms =
            smaller_known(story->lost_ms, known_or(story->implementation_ms, 0));

        bars_add(arena, chart, story->place.id, NULL,
                 (int64_t[]){ story->planner_ms, work_ms - lost_ms, lost_ms, story->checking_ms,
                              rest_ms - work_ms });
        if (!longest || story->duration_ms > longest->duration_ms)
            longest = story;
    }
    if (longest)
        chart->description = arena_printf(arena, "%s took the longest, %s.", longest->place.id,
                                          phrase_duration(arena, longest->duration_ms));
}

static void add_outcome(struct row *row, const struct story *story)
{
    const char *text = story->status;
    enum tone tone = TONE_MUTED;

    if (story->progress == PROGRESS_DONE) {
        text = story->is_in_name_only ? "in name only" : "completed";
        tone = story->is_in_name_only ? TONE_WARNING : TONE_GOOD;
    } else if (story->progress == PROGRESS_FAILED) {
        text = story_describe_failure(row->arena, story);
        tone = TONE_BAD;
    }
    row_text(row, NULL, "Outcome", text);
    row_tone(row, tone);
}

static const char *describe_tests(struct arena *arena, const struct story *story)
{
    const char *result = story->tests_passed ? "pass" : "fail";

    if (!is_known(story->tests_passed))
        return NULL;
    return story->test_attempts > 1 ? arena_printf(arena, "%s (%s)", result,
                                                   phrase_count(arena, story->test_attempts, "try"))
                                    : result;
}

static void add_story_row(struct row *row, const struct story *story)
{
    static const char *const times[] = { NULL, "recorded", "attempts", "commits", "status" };
    struct arena *arena = row->arena;
    const bool has_commits = story->epic->joined.of[JOINED_COMMIT] > 0;

    row_text(row, "id", "Story", story->place.id);
    row_text(row, NULL, "Title",
             story_title_is_its_id(arena, story)
                 ? NULL
                 : text_shorten(arena, story->title, LONGEST_TITLE));
    add_outcome(row, story);
    row_figure(row, "Chunks done",
               phrase_of(arena, story->chunks_completed, story->chunks_planned));
    row_count(row, NULL, "Chunk retries", story->retries);
    row_text(row, NULL, "Tests", describe_tests(arena, story));
    row_tone(row, story->tests_passed == 0 ? TONE_BAD : TONE_PLAIN);
    row_count(row, NULL, "Attempts", story->attempts ? story->attempt_count : UNKNOWN);
    row_count(row, NULL, "Rounds",
              known_or(story->rounds, story->review ? story->review->rounds : UNKNOWN));
    row_count(row, NULL, "Commits", has_commits ? (int64_t)story->commits.count : UNKNOWN);
    row_count(row, "lines_changed", "Lines changed", story->lines_changed);
    row_count(row, "test_files", "Test files", story->test_files);
    row_date(row, NULL, "Ended", story->is_end_upper_bound ? UNKNOWN : story->end_ms);
    row_date(row, NULL, "Done by", story->is_end_upper_bound ? story->end_ms : UNKNOWN);
    row_duration(row, NULL, "Time", story->duration_ms);
    row_tokens(row, "tokens", "Tokens", story->tokens);
    row_dollars(row, "cost_usd", "Cost", story->cost_usd);
    if (story->is_cost_lower_bound && !isnan(story->cost_usd))
        row_reword(
            row, arena_printf(arena, "at least %s",
                              phrase_dollars_and_cents(arena, round(story->cost_usd * 100) / 100)));
    row_date(row, "start", NULL, story->start_ms);
    row_date(row, "end", NULL, story->end_ms);
    row_text(row, "times_from", NULL, times[story->times]);
    row_count(row, "commits", NULL, (int64_t)story->commits.count);
    row_count(row, "runs", NULL, story->joined.of[JOINED_RUN]);
    row_count(row, "threads", NULL, story->joined.of[JOINED_THREAD]);
    row_count(row, "test_runs", NULL, story->joined.of[JOINED_TEST_RUN]);
    row_count(row, "reviewed", NULL, story->reviewed);
    row_count(row, "items", NULL, story->items);
    row_count(row, "items_ticked", NULL, story->items_ticked);
    row_count(row, "late_fixes", NULL, (int64_t)story->late_fixes.count);
}

void epic_add_detail(struct arena *arena, struct section *section, const struct epic *epic)
{
    struct dataset *stories = dataset_new(arena, NULL);
    const char *which = epic->story_count > MOST_STORIES_LISTED
                            ? arena_printf(arena, "The first %d stories", MOST_STORIES_LISTED)
                            : "Stories";

    chart_time(arena, section, epic);
    stories->most_shown = MOST_STORIES_LISTED;
    for (const struct story *story = epic->stories; story; story = story->next)
        add_story_row(dataset_add_row(stories), story);
    dataset_show(stories, section,
                 arena_printf(arena, "%s of %s", which, epic_full_label(arena, epic)));
}

void epic_add_metrics(struct arena *arena, json_t *metrics, const struct epic *epic,
                      bool with_stories)
{
    const struct epic_totals *totals = &epic->totals;

    member_set_text(metrics, "project", epic->place.project);
    member_set_text(metrics, "id", epic->place.id);
    member_set_text(metrics, "title", epic->title);
    member_set_text(metrics, "status", epic->status);
    member_set_integer(metrics, "stories", totals->stories);
    member_set_integer(metrics, "completed", totals->completed);
    member_set_integer(metrics, "completed_in_name_only",
                       totals->checked > 0 ? totals->in_name_only : UNKNOWN);
    member_set_integer(metrics, "failed", totals->failed);
    member_set_integer(metrics, "skipped", totals->skipped);
    member_set_integer(metrics, "open", totals->open);
    member_set_integer(metrics, "chunks", totals->chunks_planned);
    member_set_integer(metrics, "chunks_succeeded", totals->chunks_completed);
    member_set_integer(metrics, "retries", totals->retries);
    member_set_integer(metrics, "rounds", totals->rounds);
    member_set_integer(metrics, "planner_ms", totals->planner_ms);
    member_set_integer(metrics, "agent_ms", totals->work_ms);
    member_set_integer(metrics, "duration_ms", epic->duration_ms);
    member_set_flag(metrics, "is_estimated", epic->is_estimated);
    member_set_time(metrics, "start", epic->start_ms);
    member_set_time(metrics, "end", epic->end_ms);
    member_set_integer(metrics, "lines_changed", epic->lines_changed);
    member_set_integer(metrics, "tokens", totals->tokens);
    member_set_real(metrics, "cost_usd", totals->cost_usd);
    join_counts_add_metrics(metrics, "joined", epic->joined);
    join_counts_add_metrics(metrics, "unjoined", epic->unjoined);
    json_t *stories = with_stories ? json_array() : json_null();

    for (const struct story *story = epic->stories; story && with_stories; story = story->next)
        add_story_row(row_of_object(arena, array_add_object(stories)), story);
    json_object_set_new(metrics, "by_story", stories);
}
