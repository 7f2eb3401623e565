#include "analyze/epics/epics.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_STORIES_NAMED = 4
};

static struct finding *begin(struct analysis *analysis, const char *rule, const struct epic *epic,
                             const struct story *story)
{
    struct arena *arena = analysis->arena;
    const char *project = epic->place.project;
    const char *subject = story ? story->place.id : epic_label(arena, epic);
    struct finding *finding =
        analysis_add_finding(analysis, rule, project, project_key(arena, epic->place.id, subject));

    finding->subject = analysis_name(analysis, project, subject);
    member_set_text(finding->data, "epic", epic->place.id);
    return finding;
}

const char *story_describe_flaws(struct arena *arena, const struct story *story)
{
    const int64_t severe = story_open_severe_issues(story);
    struct strings flaws = { 0 };

    if (story->tests_passed == 0)
        strings_add(arena, &flaws, "failing tests");
    else if (story->integration_tests_passed == 0)
        strings_add(arena, &flaws, "failing integration tests");
    if (story->chunks_failed > 0)
        strings_add(arena, &flaws, phrase_count(arena, story->chunks_failed, "failed chunk"));
    else if (story->chunks_skipped > 0)
        strings_add(arena, &flaws, phrase_count(arena, story->chunks_skipped, "skipped chunk"));
    if (severe > 0)
        strings_add(arena, &flaws,
                    arena_printf(arena, "%s review issue%s open",
                                 grades_describe(arena, &story->review->open, GRADE_HIGH),
                                 severe == 1 ? "" : "s"));
    return phrase_list(arena, &flaws, flaws.count);
}

static void tell_of_chunks(const struct analysis *analysis, const struct story *story,
                           struct finding *finding, struct strings *sentences)
{
    struct arena *arena = analysis->arena;

    for (size_t i = 0; i < story->chunks.count; i++) {
        const struct chunk *chunk = &story->chunks.items[i];
        const char *slash = strrchr(chunk->place.id, '/');
        const char *name = slash ? slash + 1 : chunk->place.id;
        struct buf text = { 0 };

        if (chunk->success != 0)
            continue;
        buf_printf(&text, "%s %s", name, chunk_was_skipped(chunk) ? "never ran" : "failed");
        analysis_cite(analysis, finding, &chunk->place, arena_strdup(arena, text.data));
        if (chunk->retries > 0)
            buf_printf(&text, " after %s", phrase_count(arena, chunk->retries, "retry"));
        if (chunk_was_skipped(chunk))
            buf_puts(&text, ", as it needed a chunk that had failed");
        else if (chunk->failure_reason)
            buf_printf(&text, " (“%s”)", chunk->failure_reason);
        strings_add(arena, sentences, arena_printf(arena, "Its %s.", buf_finish(&text, arena)));
    }
}

/* Adds what to do for each flaw, and what is known of it. */
static void explain_flaws(const struct analysis *analysis, const struct story *story,
                          struct finding *finding)
{
    struct arena *arena = analysis->arena;
    struct strings sentences = { 0 };
    struct strings steps = { 0 };

    if (story->chunks_failed > 0 || story->chunks_skipped > 0) {
        tell_of_chunks(analysis, story, finding, &sentences);
        strings_add(arena, &steps, "finish its chunks");
    }
    if (story->tests_passed == 0 || story->integration_tests_passed == 0) {
        if (story->test_attempts > 1)
            strings_add(arena, &sentences,
                        arena_printf(arena, "Its tests still failed after %s.",
                                     phrase_count(arena, story->test_attempts, "attempt")));
        strings_add(arena, &steps, "make its tests pass");
    }
    if (story_open_severe_issues(story) > 0) {
        strings_add(arena, &sentences,
                    arena_printf(arena, "Review round %s, its last, did not pass.",
                                 phrase_number(arena, story->review->rounds)));
        strings_add(arena, &steps, "fix the open issues");
        analysis_cite(analysis, finding, &story->review->place, "what the last review left");
    }
    strings_add(arena, &sentences, "It is recorded as completed all the same.");
    finding->summary = strings_join(arena, &sentences, " ");
    finding->fix = arena_printf(arena,
                                "Reopen %s to %s. Have the workflow mark such a story as failed, "
                                "so that it is not merged.",
                                story->place.id, phrase_list(arena, &steps, steps.count));
}

static const char *blame_limits(const struct analysis *analysis, const struct story *story)
{
    const struct workflow_settings *limits = &analysis->settings->workflow;

    if (story->tests_passed == 0 && story->test_attempts >= limits->max_test_attempts)
        return "The workflow moves on when a story has used up its test attempts.";
    if (story_open_severe_issues(story) > 0 && story->review->rounds >= limits->max_review_rounds)
        return "The workflow moves on when a story has used up its review rounds.";
    return NULL;
}

static void report_in_name_only(struct analysis *analysis, const struct epic *epic,
                                const struct story *story)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = begin(analysis, "story-completed-in-name-only", epic, story);
    const struct grades *open = story_open_severe_issues(story) > 0 ? &story->review->open : NULL;
    const bool has_failing_tests = story->tests_passed == 0 || story->integration_tests_passed == 0;

    finding->severity = has_failing_tests || (open && open->of[GRADE_CRITICAL] > 0)
                            ? SEVERITY_ERROR
                            : SEVERITY_WARNING;
    finding->title = arena_printf(arena, "Story %s was marked completed with %s", story->place.id,
                                  story_describe_flaws(arena, story));
    finding->cause = blame_limits(analysis, story);
    if (story->duration_ms > 0)
        finding->cost = arena_printf(arena, "%s of agent time went into work that is not done.",
                                     phrase_duration(arena, story->duration_ms));
    analysis_cite(analysis, finding, &story->place, "the story");
    explain_flaws(analysis, story, finding);
    member_set_text(finding->data, "story", story->place.id);
    member_set_flag(finding->data, "tests_passed", story->tests_passed);
    member_set_integer(finding->data, "chunks_failed", story->chunks_failed);
    member_set_integer(finding->data, "chunks_skipped", story->chunks_skipped);
    member_set_integer(finding->data, "open_critical", open ? open->of[GRADE_CRITICAL] : UNKNOWN);
    member_set_integer(finding->data, "open_high", open ? open->of[GRADE_HIGH] : UNKNOWN);
}

const char *story_describe_failure(struct arena *arena, const struct story *story)
{
    const struct attempt *attempt = story->deciding;

    if (attempt && status_is_out_of_rounds(story->status))
        return arena_printf(arena, "ran out of rounds (%s)",
                            phrase_number(arena, known_or(attempt->round_limit, attempt->rounds)));
    if (strstr(story->status, "timeout"))
        return "ran out of time";
    if (strstr(story->status, "stall"))
        return "stalled";
    if (story->reason)
        return arena_printf(arena, "failed (“%s”)", story->reason);
    return text_equal(story->status, "failed")
               ? "failed"
               : arena_printf(arena, "ended with %s", story->status);
}

/* If every call was cut off, the rounds ran out for the inner limit's sake: one cause, one finding.
 */
static bool is_turn_limit_victim(const struct story *story)
{
    const struct attempt *attempt = story->deciding;

    return attempt && status_is_out_of_rounds(attempt->status) && attempt->limit_hits >= 3 &&
           attempt->limit_hits == attempt->finished_runs;
}

static const char *advise_on_failure(const struct story *story)
{
    if (status_is_out_of_rounds(story->status) || strstr(story->status, "stall"))
        return "Read the feedback of the last rounds before you allow more of them: the same "
               "complaint each time means that the task, or the check on it, has to change.";
    if (strstr(story->status, "timeout"))
        return "Split the task, or allow it more time if the log shows that it was making headway.";
    return "Mend the cause that the evidence shows, and run what failed again.";
}

static void find_failures(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = NULL;
    struct strings fates = { 0 };
    int64_t lost_ms = UNKNOWN;

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_FAILED || is_turn_limit_victim(story))
            continue;
        const char *fate =
            arena_printf(arena, "%s %s", story->place.id, story_describe_failure(arena, story));

        if (!finding) {
            finding = begin(analysis, "story-failed", epic, NULL);
            finding->fix = advise_on_failure(story);
            member_add_array(finding->data, "stories");
        }
        json_array_append_new(member(finding->data, "stories"), value_from_text(story->place.id));
        analysis_cite(analysis, finding, story->deciding ? &story->deciding->place : &story->place,
                      fate);
        strings_add(arena, &fates, fate);
        lost_ms = sum_known(lost_ms, story->duration_ms);
    }
    if (!finding)
        return;
    finding->severity = SEVERITY_WARNING;
    finding->weight = (double)fates.count;
    finding->title =
        arena_printf(arena, "%s of %s failed", phrase_count(arena, (int64_t)fates.count, "story"),
                     epic_full_label(arena, epic));
    finding->summary = arena_printf(arena, "%s. No later success is recorded.",
                                    phrase_list(arena, &fates, MOST_STORIES_NAMED));
    if (lost_ms > 0)
        finding->cost =
            arena_printf(arena, "At least %s of agent time.", phrase_duration(arena, lost_ms));
}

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
    struct finding *finding = begin(analysis, "story-tests-not-recorded", epic, NULL);
    json_t *ids = member_add_array(finding->data, "stories");

    for (size_t i = 0; i < untested.count; i++) {
        strings_add(arena, &names, untested.items[i]->place.id);
        json_array_append_new(ids, value_from_text(names.items[i]));
        analysis_cite(analysis, finding, &untested.items[i]->place, names.items[i]);
    }
    finding->title = arena_printf(arena, "No test result is recorded for %s",
                                  phrase_list(arena, &names, MOST_STORIES_NAMED));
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
};

static void find_summary_mismatch(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct epic_totals totals = epic_add_up(epic);
    const struct claim claims[] = {
        { "stories", "story", epic->reported.stories, totals.stories },
        { "completed", "completed story", epic->reported.completed, totals.completed },
        { "failed", "failed story", epic->reported.failed, totals.failed },
        { "skipped", "skipped story", epic->reported.skipped, totals.skipped },
        { "chunks", "chunk", epic->reported.chunks, totals.chunks_planned },
    };
    struct finding *finding = NULL;
    struct strings wrong = { 0 };

    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        const struct claim *claim = &claims[i];

        if (!is_known(claim->reported) || !is_known(claim->counted) ||
            claim->reported == claim->counted)
            continue;
        if (!finding)
            finding = begin(analysis, "epic-summary-mismatch", epic, NULL);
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
                                    phrase_list(arena, &wrong, wrong.count));
    finding->fix =
        "Have a script compute the summary from the stories, and do not quote it until then.";
    analysis_cite(analysis, finding, &epic->place, "the epic's metrics");
}

void epic_find_problems(struct analysis *analysis, const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        if (story_is_done_in_name_only(epic->stories.items[i]))
            report_in_name_only(analysis, epic, epic->stories.items[i]);
    }
    find_failures(analysis, epic);
    find_untested(analysis, epic);
    /* The summary of an epic that is under way may rightly lag behind. */
    if (epic->stories.count > 0 && progress_of(epic->status) != PROGRESS_OPEN)
        find_summary_mismatch(analysis, epic);
}
