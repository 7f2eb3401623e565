/* What went well in an epic and what did not. Nothing is praised that the record does not show. */
#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_POINTS = 12,
    FEWEST_FOR_A_MEDIAN = 4,
    SLOW_FACTOR = 3
};

/* Finished stories that took the same further tries are told together. */
struct rework {
    const char *text;
    struct strings stories;
};

struct lessons {
    struct strings smooth; /* ids of the stories that needed no second try */
    int64_t second_tries;
    ARRAY(struct rework *) reworks;
    struct map reworks_by_text;
    struct strings good; /* sentences, as are the next */
    struct strings bad;
    struct strings skipped;
};

/* When a later version of its file took its "done" back; UNKNOWN if none did. */
static int64_t story_reopened_at(const struct story *story)
{
    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *revision = &story->revisions.items[i];

        if (text_equal(revision->field, "status") &&
            progress_of(revision->old_value) == PROGRESS_DONE &&
            progress_of(revision->new_value) == PROGRESS_OPEN)
            return revision->place.time_ms;
    }
    return UNKNOWN;
}

/* What a story took beyond a single try; "" if nothing. */
static const char *describe_rework(struct arena *arena, const struct story *story)
{
    const int64_t rounds = known_or(story->rounds, story->review ? story->review->rounds : UNKNOWN);
    struct strings parts = { 0 };

    if (story->attempts.count > 1)
        strings_add(arena, &parts, phrase_count(arena, (int64_t)story->attempts.count, "attempt"));
    if (story->retries > 0)
        strings_add(arena, &parts, phrase_count(arena, story->retries, "chunk retry"));
    if (story->test_attempts > 1)
        strings_add(arena, &parts, phrase_count(arena, story->test_attempts, "test attempt"));
    if (rounds > larger((int64_t)story->attempts.count, 1))
        strings_add(arena, &parts,
                    phrase_count(arena, rounds, story->attempts.count ? "round" : "review round"));
    return phrase_list(arena, &parts, parts.count);
}

/* What is worse than rework; NULL if there is nothing. */
static const char *describe_trouble(struct arena *arena, const struct story *story,
                                    const char *rework)
{
    const int64_t reopened_ms = story_reopened_at(story);

    if (story_is_done_in_name_only(story))
        return arena_printf(arena, "was marked completed with %s",
                            story_describe_flaws(arena, story));
    if (story->progress == PROGRESS_FAILED)
        return story_describe_failure(arena, story);
    if (*rework && story->progress != PROGRESS_DONE)
        return arena_printf(arena, "is unfinished after %s", rework);
    if (!*rework && is_known(reopened_ms))
        return arena_printf(arena, "was marked done, and reopened on %s",
                            timestamp_date(arena, reopened_ms, ZONE_LOCAL));
    return NULL;
}

static void add_rework(struct arena *arena, struct lessons *lessons, const char *id,
                       const char *text)
{
    struct rework *rework = map_get(&lessons->reworks_by_text, text);

    if (!rework) {
        rework = arena_alloc(arena, sizeof *rework);
        rework->text = text;
        *ARRAY_PUSH(arena, &lessons->reworks) = rework;
        map_put(arena, &lessons->reworks_by_text, text, rework);
    }
    strings_add(arena, &rework->stories, id);
}

static void sort_story(struct arena *arena, const struct story *story, struct lessons *lessons)
{
    const char *id = story->place.id;
    const char *rework = describe_rework(arena, story);
    const char *trouble = describe_trouble(arena, story, rework);
    const bool records_tries = story->attempts.count > 0 || is_known(story->test_attempts);

    if (story->progress == PROGRESS_SKIPPED) {
        strings_add(arena, &lessons->skipped,
                    story->reason ? arena_printf(arena, "%s: “%s”.", id, story->reason)
                                  : arena_printf(arena, "%s, with no reason recorded.", id));
        return;
    }
    lessons->second_tries += trouble || *rework;
    if (trouble)
        strings_add(arena, &lessons->bad, arena_printf(arena, "%s %s.", id, trouble));
    else if (*rework)
        add_rework(arena, lessons, id, rework);
    else if (story->progress == PROGRESS_DONE && records_tries)
        strings_add(arena, &lessons->smooth, id);
}

static void note_reworks(struct arena *arena, struct lessons *lessons)
{
    for (size_t i = 0; i < lessons->reworks.count; i++) {
        const struct rework *rework = lessons->reworks.items[i];

        strings_add(arena, &lessons->bad,
                    arena_printf(arena, "%s %stook %s.",
                                 phrase_list(arena, &rework->stories, MOST_STORIES_NAMED),
                                 rework->stories.count > 1 ? "each " : "", rework->text));
    }
}

/* Done, though none of its attempts succeeded: they leave out the work that finished it. */
static bool was_finished_off_the_record(const struct story *story)
{
    for (size_t i = 0; i < story->attempts.count; i++) {
        if (!status_is_unsuccessful(story->attempts.items[i]->status))
            return false;
    }
    return story->progress == PROGRESS_DONE && story->attempts.count > 0;
}

static void note_slowest(struct arena *arena, const struct epic *epic, struct lessons *lessons)
{
    const struct story *slowest = NULL;
    struct sample times = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->duration_ms <= 0 || was_finished_off_the_record(story))
            continue;
        sample_add(arena, &times, story->duration_ms);
        if (!slowest || story->duration_ms > slowest->duration_ms)
            slowest = story;
    }
    const int64_t median_ms = sample_quantile(&times, 0.5);

    if (slowest && times.count >= FEWEST_FOR_A_MEDIAN &&
        slowest->duration_ms / SLOW_FACTOR >= median_ms)
        strings_add(arena, &lessons->bad,
                    arena_printf(arena, "%s took %s, where the median story took %s.",
                                 slowest->place.id, phrase_duration(arena, slowest->duration_ms),
                                 phrase_duration(arena, median_ms)));
}

/* What the other analyzers found, each rule once. The stories' own troubles are told above. */
static void note_findings(struct arena *arena, const struct results *results,
                          struct lessons *lessons)
{
    struct strings told = { 0 };

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];
        const bool is_of_stories =
            finding->tasks.count > 0 && text_equal(finding->rule->analyzer, "epics");

        if (finding->severity == SEVERITY_INFO || is_of_stories ||
            strings_contain(&told, finding->rule->id))
            continue;
        strings_add(arena, &told, finding->rule->id);
        strings_add(arena, &lessons->bad,
                    arena_printf(arena, "%s%s.", finding->title,
                                 finding->is_resolved ? " (resolved since)" : ""));
    }
}

/* What holds for the stories, counted. */
struct virtues {
    int64_t with_passing_tests;
    int64_t with_commits;
    int64_t with_history;
    int64_t reopened;
};

static struct virtues count_virtues(const struct epic *epic)
{
    struct virtues virtues = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];
        const bool is_done = story->progress == PROGRESS_DONE;

        virtues.with_passing_tests += is_done && story->tests_passed == 1;
        virtues.with_commits += is_done && story->commits.count > 0;
        virtues.with_history += is_done && story->revisions.count > 0;
        virtues.reopened += is_known(story_reopened_at(story));
    }
    return virtues;
}

static void note_virtues(struct arena *arena, const struct epic *epic, const struct strings *smooth,
                         struct strings *good)
{
    const struct epic_totals *totals = &epic->totals;
    const struct virtues virtues = count_virtues(epic);
    const struct rate first_pass = measure_first_pass(epic);

    if (totals->stories > 1 && totals->really_done == totals->stories)
        strings_add(arena, good,
                    arena_printf(arena, "All %s were completed.",
                                 phrase_count(arena, totals->stories, "story")));
    if (smooth->count > 0)
        strings_add(arena, good,
                    arena_printf(arena, "%s needed no second try at any step.",
                                 phrase_list(arena, smooth, MOST_STORIES_NAMED)));
    if (totals->completed > 0 && virtues.with_passing_tests == totals->completed)
        strings_add(arena, good, "Every completed story ended with its tests passing.");
    if (first_pass.total > 1 && first_pass.hits * 2 > first_pass.total)
        strings_add(arena, good,
                    arena_printf(arena, "%s reviewed stories passed in the first round.",
                                 phrase_of(arena, first_pass.hits, first_pass.total)));
    if (totals->completed > 0 && virtues.with_history == totals->completed && virtues.reopened == 0)
        strings_add(arena, good, "No story was reopened after it was marked done.");
    if (totals->completed > 0 && virtues.with_commits == totals->completed)
        strings_add(arena, good,
                    "Every completed story has a commit that names it, so the work can be traced.");
}

static void note_follow_up(struct arena *arena, const struct retro *retro, struct strings *good)
{
    int64_t fixed = 0;

    for (size_t i = 0; i < retro->follow_ups.count; i++)
        fixed += retro->follow_ups.items[i].course == COURSE_FIXED;
    if (fixed > 0)
        strings_add(arena, good,
                    arena_printf(arena, "Of the problems that %s left open, %s did not come back.",
                                 retro->previous->label,
                                 phrase_of(arena, fixed, (int64_t)retro->follow_ups.count)));
}

static const char *conclude(struct arena *arena, const struct lessons *lessons)
{
    const int64_t skipped = (int64_t)lessons->skipped.count;
    const char *smooth = phrase_count(arena, (int64_t)lessons->smooth.count, "story");
    struct strings sentences = { 0 };

    if (lessons->smooth.count > 0 && lessons->second_tries > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena,
                                 "%s went through at the first try, and %" PRId64 " did not.",
                                 smooth, lessons->second_tries));
    else if (lessons->smooth.count > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "%s went through at the first try.", smooth));
    else if (lessons->second_tries > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "%s did not go through at the first try.",
                                 phrase_count(arena, lessons->second_tries, "story")));
    else
        strings_add(arena, &sentences,
                    "The record says what was finished, but not how many tries that took.");
    if (skipped > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "%s %s skipped.", phrase_count(arena, skipped, "story"),
                                 skipped == 1 ? "was" : "were"));
    return strings_join(arena, &sentences, " ");
}

static struct strings shortened(struct arena *arena, struct strings points)
{
    if (points.count > MOST_POINTS) {
        points.items[MOST_POINTS - 1] =
            arena_printf(arena, "And %zu more.", points.count - MOST_POINTS + 1);
        points.count = MOST_POINTS;
    }
    return points;
}

void retro_write_lessons(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->analysis->arena;
    const struct epic *epic = retro->epic;
    struct lessons lessons = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++)
        sort_story(arena, epic->stories.items[i], &lessons);
    note_findings(arena, retro->analysis->results, &lessons);
    note_reworks(arena, &lessons);
    note_slowest(arena, epic, &lessons);
    note_virtues(arena, epic, &lessons.smooth, &lessons.good);
    note_follow_up(arena, retro, &lessons.good);
    if (lessons.good.count + lessons.bad.count + lessons.skipped.count == 0)
        return;
    if (lessons.bad.count == 0)
        strings_add(arena, &lessons.bad, "Nothing that the record shows.");
    section->conclusion = conclude(arena, &lessons);
    section_add_list(arena, section, "What went well", lessons.good);
    section_add_list(arena, section, "What did not", shortened(arena, lessons.bad));
    section_add_list(arena, section, "What was skipped", shortened(arena, lessons.skipped));
}
