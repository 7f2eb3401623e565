/* What went well in an epic and what did not. */
#include "analyze/retro/retro.h"
#include "analyze/stats/sample.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_STORIES_NAMED = 6,
    MOST_POINTS = 12,
    FEWEST_FOR_A_MEDIAN = 4,
    SLOW_FACTOR = 3
};

struct lessons {
    struct strings smooth; /* ids */
    int64_t second_tries;
    struct strings good; /* sentences, as are the next */
    struct strings bad;
    struct strings skipped;
};

/* What a story took beyond a single try; "" if nothing. */
static const char *describe_rework(struct arena *arena, const struct story *story)
{
    const int64_t rounds =
        known_or(story_rounds(story), story->review ? story->review->rounds : UNKNOWN);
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

/* NULL if nothing went wrong with it. */
static const char *describe_trouble(struct arena *arena, const struct story *story)
{
    if (story_is_done_in_name_only(story))
        return arena_printf(arena, "was marked completed with %s",
                            story_describe_flaws(arena, story));
    if (story->progress == PROGRESS_FAILED)
        return story_describe_failure(arena, story);
    const char *rework = describe_rework(arena, story);
    const char *verb = story->progress == PROGRESS_DONE ? "took" : "is unfinished after";

    return *rework ? arena_printf(arena, "%s %s", verb, rework) : NULL;
}

/* When a later version of its file took its "done" back; UNKNOWN if none did. */
static int64_t reopened_at(const struct story *story)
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

static void sort_story(struct arena *arena, const struct story *story, struct lessons *lessons)
{
    const char *id = story->place.id;
    const char *trouble = describe_trouble(arena, story);
    const int64_t reopened_ms = reopened_at(story);
    const bool records_tries = story->attempts.count > 0 || is_known(story->test_attempts);

    if (story->progress == PROGRESS_SKIPPED) {
        strings_add(arena, &lessons->skipped,
                    story->reason ? arena_printf(arena, "%s: “%s”.", id, story->reason)
                                  : arena_printf(arena, "%s, with no reason recorded.", id));
        return;
    }
    if (!trouble && is_known(reopened_ms))
        trouble = arena_printf(arena, "was marked done, and reopened on %s",
                               timestamp_date(arena, reopened_ms, ZONE_LOCAL));
    lessons->second_tries += trouble != NULL;
    if (trouble)
        strings_add(arena, &lessons->bad, arena_printf(arena, "%s %s.", id, trouble));
    else if (story->progress == PROGRESS_DONE && records_tries)
        strings_add(arena, &lessons->smooth, id);
}

static void note_slowest(struct arena *arena, const struct epic *epic, struct lessons *lessons)
{
    const struct story *slowest = NULL;
    struct sample times = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->duration_ms <= 0)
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

    strings_add(arena, &told, "story-completed-in-name-only");
    strings_add(arena, &told, "story-failed");
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->severity == SEVERITY_INFO || strings_contain(&told, finding->rule))
            continue;
        strings_add(arena, &told, finding->rule);
        strings_add(arena, &lessons->bad,
                    arena_printf(arena, "%s%s.", finding->title,
                                 finding->is_resolved ? " (resolved since)" : ""));
    }
}

/* What holds for the stories, counted. */
struct virtues {
    int64_t reviewed;
    int64_t passed_first;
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
        const int64_t passed = story->review ? subject_passed_first(story->review) : UNKNOWN;
        const bool is_done = story->progress == PROGRESS_DONE;

        virtues.reviewed += is_known(passed);
        virtues.passed_first += passed == 1;
        virtues.with_passing_tests += is_done && story->tests_passed == 1;
        virtues.with_commits += is_done && story->commits.count > 0;
        virtues.with_history += is_done && story->revisions.count > 0;
        virtues.reopened += is_known(reopened_at(story));
    }
    return virtues;
}

static void note_virtues(struct arena *arena, const struct epic *epic, struct lessons *lessons)
{
    const struct epic_totals totals = epic_add_up(epic);
    const struct virtues virtues = count_virtues(epic);
    struct strings *good = &lessons->good;

    if (totals.stories > 1 && totals.completed - totals.in_name_only == totals.stories)
        strings_add(arena, good,
                    arena_printf(arena, "All %s were completed.",
                                 phrase_count(arena, totals.stories, "story")));
    if (lessons->smooth.count > 0)
        strings_add(arena, good,
                    arena_printf(arena, "%s needed no second try at any step.",
                                 phrase_list(arena, &lessons->smooth, MOST_STORIES_NAMED)));
    if (totals.completed > 0 && virtues.with_passing_tests == totals.completed)
        strings_add(arena, good, "Every completed story ended with its tests passing.");
    if (virtues.reviewed > 1 && virtues.passed_first * 2 > virtues.reviewed)
        strings_add(arena, good,
                    arena_printf(arena, "%s reviewed stories passed in the first round.",
                                 phrase_of(arena, virtues.passed_first, virtues.reviewed)));
    if (totals.completed > 0 && virtues.with_history == totals.completed && virtues.reopened == 0)
        strings_add(arena, good, "No story was reopened after it was marked done.");
    if (totals.completed > 0 && virtues.with_commits == totals.completed)
        strings_add(arena, good,
                    "Every completed story has a commit that names it, so the work can be traced.");
}

static void note_follow_up(struct arena *arena, const struct retro *retro, struct lessons *lessons)
{
    int64_t fixed = 0;

    for (size_t i = 0; i < retro->follow_ups.count; i++)
        fixed += retro->follow_ups.items[i].course == COURSE_FIXED;
    if (fixed > 0)
        strings_add(arena, &lessons->good,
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
    note_slowest(arena, epic, &lessons);
    note_findings(arena, retro->analysis->results, &lessons);
    note_virtues(arena, epic, &lessons);
    note_follow_up(arena, retro, &lessons);
    if (lessons.good.count + lessons.bad.count + lessons.skipped.count == 0)
        return;
    if (lessons.bad.count == 0)
        strings_add(arena, &lessons.bad, "Nothing that the record shows.");
    section->conclusion = conclude(arena, &lessons);
    section_add_list(arena, section, "What went well", lessons.good);
    section_add_list(arena, section, "What did not", shortened(arena, lessons.bad));
    section_add_list(arena, section, "What was skipped", shortened(arena, lessons.skipped));
}
