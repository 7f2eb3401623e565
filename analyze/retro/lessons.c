/* What went well in an epic and what did not. */
#include "analyze/retro/retro.h"
#include "analyze/stats/stats.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_POINTS = 12,
    FEWEST_FOR_A_MEDIAN = 4,
    SLOW_FACTOR = 3
};

/* Stories that went wrong in the same words are told together. */
struct trouble {
    const char *text;
    bool is_rework; /* which is the lesser kind */
    struct strings stories;
};

struct lessons {
    struct strings smooth; /* ids */
    int64_t second_tries;
    ARRAY(struct trouble *) troubles;
    struct map troubles_by_text;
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

static void add_trouble(struct arena *arena, struct lessons *lessons, const struct story *story,
                        const char *text)
{
    const bool is_rework = story->progress == PROGRESS_DONE && text_starts_with(text, "took");
    struct trouble *trouble = is_rework ? map_get(&lessons->troubles_by_text, text) : NULL;

    if (!trouble) {
        trouble = arena_alloc(arena, sizeof *trouble);
        *trouble = (struct trouble){ text, is_rework };
        *ARRAY_PUSH(arena, &lessons->troubles) = trouble;
        map_put(arena, &lessons->troubles_by_text, text, trouble);
    }
    strings_add(arena, &trouble->stories, story->place.id);
    lessons->second_tries++;
}

static void note_troubles(struct arena *arena, struct lessons *lessons, bool of_rework)
{
    for (size_t i = 0; i < lessons->troubles.count; i++) {
        const struct trouble *trouble = lessons->troubles.items[i];

        if (trouble->is_rework == of_rework)
            strings_add(arena, &lessons->bad,
                        arena_printf(arena, "%s %s%s.",
                                     phrase_list(arena, &trouble->stories, MOST_STORIES_NAMED),
                                     trouble->stories.count > 1 ? "each " : "", trouble->text));
    }
}

static void sort_story(struct arena *arena, const struct story *story, struct lessons *lessons)
{
    const char *id = story->place.id;
    const char *trouble = describe_trouble(arena, story);
    const int64_t reopened_ms = story_reopened_at(story);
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
    if (trouble)
        add_trouble(arena, lessons, story, trouble);
    else if (story->progress == PROGRESS_DONE && records_tries)
        strings_add(arena, &lessons->smooth, id);
}

static void note_slowest(struct arena *arena, const struct epic *epic, struct lessons *lessons)
{
    const struct story *slowest = NULL;
    struct sample times = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->duration_ms <= 0 || story_was_finished_off_the_record(story))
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

        if (finding->severity == SEVERITY_INFO || strings_contain(&told, finding->rule->id))
            continue;
        strings_add(arena, &told, finding->rule->id);
        strings_add(arena, &lessons->bad,
                    arena_printf(arena, "%s%s.", finding->title,
                                 finding->is_resolved ? " (resolved since)" : ""));
    }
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
    note_troubles(arena, &lessons, false);
    note_findings(arena, retro->analysis->results, &lessons);
    note_troubles(arena, &lessons, true);
    note_slowest(arena, epic, &lessons);
    lessons.good = retro_list_virtues(retro, &lessons.smooth);
    if (lessons.good.count + lessons.bad.count + lessons.skipped.count == 0)
        return;
    if (lessons.bad.count == 0)
        strings_add(arena, &lessons.bad, "Nothing that the record shows.");
    section->conclusion = conclude(arena, &lessons);
    section_add_list(arena, section, "What went well", lessons.good);
    section_add_list(arena, section, "What did not", shortened(arena, lessons.bad));
    section_add_list(arena, section, "What was skipped", shortened(arena, lessons.skipped));
}
