/* What went well in an epic and what did not, story by story. */
#include "analyze/epics/epics.h"
#include "base/phrase.h"

enum {
    MOST_STORIES_NAMED = 6
};

struct lessons {
    struct strings smooth;   /* ids */
    struct strings troubled; /* sentences, as are the next */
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

static void sort_story(struct arena *arena, const struct story *story, struct lessons *lessons)
{
    const char *id = story->place.id;
    const char *trouble = describe_trouble(arena, story);
    const bool records_tries = story->attempts.count > 0 || is_known(story->test_attempts);

    if (story->progress == PROGRESS_SKIPPED)
        strings_add(arena, &lessons->skipped,
                    story->reason ? arena_printf(arena, "%s: “%s”.", id, story->reason)
                                  : arena_printf(arena, "%s, with no reason recorded.", id));
    else if (trouble)
        strings_add(arena, &lessons->troubled, arena_printf(arena, "%s %s.", id, trouble));
    else if (story->progress == PROGRESS_DONE && records_tries)
        strings_add(arena, &lessons->smooth, id);
}

static const char *conclude(struct arena *arena, const struct lessons *lessons)
{
    const int64_t skipped = (int64_t)lessons->skipped.count;
    struct strings sentences = { 0 };

    if (lessons->smooth.count + lessons->troubled.count > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "%s went through at the first try, and %zu did not.",
                                 phrase_count(arena, (int64_t)lessons->smooth.count, "story"),
                                 lessons->troubled.count));
    if (skipped > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "%s %s skipped.", phrase_count(arena, skipped, "story"),
                                 skipped == 1 ? "was" : "were"));
    return strings_join(arena, &sentences, " ");
}

void epic_add_lessons(struct results *results, const struct epic *epic)
{
    struct arena *arena = &results->arena;
    struct lessons lessons = { 0 };
    struct strings good = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++)
        sort_story(arena, epic->stories.items[i], &lessons);
    if (lessons.smooth.count + lessons.troubled.count + lessons.skipped.count == 0)
        return;
    if (lessons.smooth.count > 0)
        strings_add(arena, &good,
                    arena_printf(arena, "%s needed no second try at any step.",
                                 phrase_list(arena, &lessons.smooth, MOST_STORIES_NAMED)));
    struct section *section = results_add_section(results, "lessons", "How it went");

    section->conclusion = conclude(arena, &lessons);
    section_add_list(arena, section, "What went well", good);
    section_add_list(arena, section, "What did not", lessons.troubled);
    section_add_list(arena, section, "What was skipped", lessons.skipped);
}
