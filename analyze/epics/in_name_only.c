/* story-completed-in-name-only: the status says done, and the rest of the record does not. */
#include "analyze/epics/findings.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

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
        buf_printf(&text, "%s%s %s", text_starts_with(name, "chunk") ? "" : "chunk ", name,
                   chunk_was_skipped(chunk) ? "never ran" : "failed");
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
        if (story->tests_passed == 0 && story->test_attempts > 1)
            strings_add(arena, &sentences,
                        arena_printf(arena, "Its tests still failed after %s.",
                                     phrase_count(arena, story->test_attempts, "attempt")));
        strings_add(arena, &steps, "make its tests pass");
    }
    if (story_open_severe_issues(story) > 0) {
        const int64_t rounds = story->review->rounds;

        strings_add(
            arena, &sentences,
            is_known(rounds)
                ? arena_printf(arena, "Review round %" PRId64 ", its last, did not pass.", rounds)
                : "Its last review did not pass.");
        strings_add(arena, &steps, "fix the open issues");
        analysis_cite(analysis, finding, &story->review->place, "what the last review left");
    }
    strings_add(arena, &sentences,
                sentences.count ? "It is recorded as completed all the same."
                                : "Its status and the rest of its record disagree.");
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
    if (story->review && story_open_severe_issues(story) > 0 &&
        story->review->rounds >= limits->max_review_rounds)
        return "The workflow moves on when a story has used up its review rounds.";
    return NULL;
}

static void report_in_name_only(struct analysis *analysis, const struct epic *epic,
                                const struct story *story)
{
    struct arena *arena = analysis->arena;
    struct finding *finding =
        epic_begin_finding(analysis, "story-completed-in-name-only", epic, story);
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
    /* The first place is often the only one shown, and a sprint status says nothing of flaws. */
    if (story_metrics_file(story) && !text_equal(story_metrics_file(story), story->place.file))
        finding_add_evidence(arena, finding, story_metrics_file(story), UNKNOWN, "its metrics");
    analysis_cite(analysis, finding, &story->place, "its status");
    explain_flaws(analysis, story, finding);
    member_set_text(finding->data, "story", story->place.id);
    member_set_flag(finding->data, "tests_passed", story->tests_passed);
    member_set_integer(finding->data, "chunks_failed", story->chunks_failed);
    member_set_integer(finding->data, "chunks_skipped", story->chunks_skipped);
    member_set_integer(finding->data, "open_critical", open ? open->of[GRADE_CRITICAL] : UNKNOWN);
    member_set_integer(finding->data, "open_high", open ? open->of[GRADE_HIGH] : UNKNOWN);
}

void epic_find_in_name_only(struct analysis *analysis, const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        if (story_is_done_in_name_only(epic->stories.items[i]))
            report_in_name_only(analysis, epic, epic->stories.items[i]);
    }
}
