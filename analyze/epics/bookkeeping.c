/* story-tests-not-recorded and epic-summary-mismatch: flaws of the record itself. */
#include "analyze/epics/findings.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* Only where the epic's other stories show that the workflow does record test results. */
static void find_untested(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    ARRAY(const struct story *) untested = { 0 };
    struct strings names = { 0 };
    bool records_tests = false;

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        records_tests = records_tests || is_known(story->tests_passed);
        if (story->progress == PROGRESS_DONE && !is_known(story->tests_passed))
            *ARRAY_PUSH(arena, &untested) = story;
    }
    if (!records_tests || untested.count == 0)
        return;
    struct finding *finding = epic_begin_finding(analysis, "story-tests-not-recorded", epic, NULL);
    json_t *ids = member_add_array(finding->data, "stories");

    finding->cases = (int64_t)untested.count;
    for (size_t i = 0; i < untested.count; i++) {
        strings_add(arena, &names, untested.items[i]->place.id);
        json_array_append_new(ids, value_from_text(names.items[i]));
        analysis_cite(analysis, finding, &untested.items[i]->place, names.items[i]);
    }
    finding->title = arena_printf(arena, "No test result is recorded for %s",
                                  phrase_list(arena, &names, MOST_STORIES_IN_FINDING));
    finding->summary = arena_printf(
        arena, "Other stories of %s have one, so this work may have been completed untested.",
        epic_label(arena, epic));
    finding->fix = "Run the tests for this work, or add some, and record tests_passed.";
}

struct claim {
    const char *key;
    const char *noun;
    int64_t reported;
    int64_t counted;
    int64_t measured; /* among the stories that have metrics */
};

/* A sprint status may add stories that the run, and so its summary, never had. */
static struct epic_totals add_up_measured(struct arena *arena, const struct epic *epic)
{
    struct epic measured = { .tasks_planned = UNKNOWN, .tasks_completed = UNKNOWN };

    for (size_t i = 0; i < epic->stories.count; i++) {
        struct story *story = epic->stories.items[i];

        if (is_known(story->chunks_planned) || is_known(story->test_attempts))
            *ARRAY_PUSH(arena, &measured.stories) = story;
    }
    return epic_add_up(measured.stories.count > 0 ? &measured : epic);
}

static void cite_metrics(const struct analysis *analysis, struct finding *finding,
                         const struct epic *epic)
{
    const char *file = NULL;

    for (size_t i = 0; !file && i < epic->stories.count; i++)
        file = story_metrics_file(epic->stories.items[i]);
    if (file && !text_equal(file, epic->place.file))
        finding_add_evidence(analysis->arena, finding, file, UNKNOWN, "the epic's metrics");
    else
        analysis_cite(analysis, finding, &epic->place, "the epic's metrics");
}

static void find_summary_mismatch(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct epic_totals totals = epic_add_up(epic);
    const struct epic_totals own = add_up_measured(arena, epic);
    const struct claim claims[] = {
        { "stories", "story", epic->reported.stories, totals.stories, own.stories },
        { "completed", "completed story", epic->reported.completed, totals.completed,
          own.completed },
        { "failed", "failed story", epic->reported.failed, totals.failed, own.failed },
        { "skipped", "skipped story", epic->reported.skipped, totals.skipped, own.skipped },
        { "chunks", "chunk", epic->reported.chunks, totals.chunks_planned, own.chunks_planned },
    };
    struct finding *finding = NULL;
    struct strings wrong = { 0 };

    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        const struct claim *claim = &claims[i];

        if (!is_known(claim->reported) || !is_known(claim->counted) ||
            claim->reported == claim->counted || claim->reported == claim->measured)
            continue;
        if (!finding)
            finding = epic_begin_finding(analysis, "epic-summary-mismatch", epic, NULL);
        json_t *data = member_add_object(finding->data, claim->key);

        member_set_integer(data, "reported", claim->reported);
        member_set_integer(data, "counted", claim->counted);
        strings_add(arena, &wrong,
                    arena_printf(arena, "%s where its rows hold %" PRId64,
                                 phrase_count(arena, claim->reported, claim->noun),
                                 claim->counted));
    }
    if (!finding)
        return;
    finding->title = arena_printf(arena, "The summary of %s disagrees with its own rows",
                                  epic_label(arena, epic));
    finding->summary = arena_printf(arena, "It says %s. This report counts the rows.",
                                    strings_join(arena, &wrong, "; "));
    finding->fix =
        "Have a script compute the summary from the stories, and do not quote it until then.";
    cite_metrics(analysis, finding, epic);
}

void epic_check_bookkeeping(struct analysis *analysis, const struct epic *epic)
{
    find_untested(analysis, epic);
    /* The summary of an epic that is under way may rightly lag behind. */
    if (epic->stories.count > 0 && !epic->has_counts_only && epic->progress != PROGRESS_OPEN)
        find_summary_mismatch(analysis, epic);
}
