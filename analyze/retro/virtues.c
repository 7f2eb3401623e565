/* What went well in an epic. Nothing is praised that the record does not show. */
#include "analyze/retro/measures.h"
#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"

int64_t story_reopened_at(const struct story *story)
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
    const struct epic_totals totals = epic_add_up(epic);
    const struct virtues virtues = count_virtues(epic);
    const struct rate first_pass = measure_first_pass(epic);

    if (totals.stories > 1 && totals.completed - totals.in_name_only == totals.stories)
        strings_add(arena, good,
                    arena_printf(arena, "All %s were completed.",
                                 phrase_count(arena, totals.stories, "story")));
    if (smooth->count > 0)
        strings_add(arena, good,
                    arena_printf(arena, "%s needed no second try at any step.",
                                 phrase_list(arena, smooth, MOST_STORIES_NAMED)));
    if (totals.completed > 0 && virtues.with_passing_tests == totals.completed)
        strings_add(arena, good, "Every completed story ended with its tests passing.");
    if (first_pass.total > 1 && first_pass.hits * 2 > first_pass.total)
        strings_add(arena, good,
                    arena_printf(arena, "%s reviewed stories passed in the first round.",
                                 phrase_of(arena, first_pass.hits, first_pass.total)));
    if (totals.completed > 0 && virtues.with_history == totals.completed && virtues.reopened == 0)
        strings_add(arena, good, "No story was reopened after it was marked done.");
    if (totals.completed > 0 && virtues.with_commits == totals.completed)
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

struct strings retro_list_virtues(const struct retro *retro, const struct strings *smooth)
{
    struct arena *arena = retro->analysis->arena;
    struct strings good = { 0 };

    note_virtues(arena, retro->epic, smooth, &good);
    note_follow_up(arena, retro, &good);
    return good;
}
