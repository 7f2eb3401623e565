/* The rules about one epic's stories: what failed, what is done in name only, and faulty records.
 */
#include "analyze/endings/endings.h"
#include "analyze/epics/epics.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

#define IN_NAME_ONLY "story-completed-in-name-only"

enum {
    LEAST_CALLS = 3 /* before "every call" says more than chance */
};

struct finding *epic_begin_finding(struct analysis *analysis, const char *rule,
                                   const struct epic *epic, const struct story *story)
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

/* May be NULL. A story's own place is in the last file to speak of it, often the sprint status. */
static const char *story_metrics_file(const struct story *story)
{
    if (story->chunks.count > 0)
        return story->chunks.items[0].place.file;
    return story->review && is_known(story->chunks_planned) ? story->review->place.file : NULL;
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
    if (story->review && story_open_severe_issues(story) > 0) {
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
    struct finding *finding = epic_begin_finding(analysis, IN_NAME_ONLY, epic, story);
    const struct grades *open = story_open_severe_issues(story) > 0 ? &story->review->open : NULL;
    const bool has_failing_tests = story->tests_passed == 0 || story->integration_tests_passed == 0;

    if (has_failing_tests || (open && open->of[GRADE_CRITICAL] > 0))
        finding->severity = SEVERITY_ERROR;
    strings_add(arena, &finding->tasks, story->place.id);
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

bool epic_could_show(const struct epic *epic, const char *rule)
{
    return epic->totals.checked > 0 || !text_equal(rule, IN_NAME_ONLY);
}

static bool was_always_cut_off(const struct attempt *attempt)
{
    return attempt && attempt->limit_hits >= LEAST_CALLS &&
           attempt->limit_hits == attempt->finished_runs;
}

/* One cause is one finding. turn-limits always reports an inner limit that is the outer one. */
static bool is_left_to_turn_limits(const struct analysis *analysis, const struct story *story,
                                   const struct ending *failure)
{
    const struct attempt *attempt = story->deciding;

    if (failure_limit_finding(analysis, failure))
        return true;
    if (!was_always_cut_off(attempt))
        return false;
    return (is_known(attempt->turn_limit) && attempt->turn_limit == attempt->round_limit) ||
           results_explain(analysis->results, "story-failed", story->place.project,
                           story->place.id);
}

/* A plan's status may be a plain "failed", with the orchestrator's words as the reason. */
static bool ran_out_of_rounds(const struct story *story)
{
    return status_is_out_of_rounds(story->status) || status_is_out_of_rounds(story->reason) ||
           (story->reason && strstr(story->reason, "exceeded without approval"));
}

static bool ran_out_of_time(const struct story *story)
{
    return strstr(story->status, "timeout") || text_equal(story->status, "timed_out");
}

const char *story_describe_failure(struct arena *arena, const struct story *story)
{
    const struct attempt *attempt = story->deciding;

    if (ran_out_of_rounds(story)) {
        const int64_t rounds = attempt ? known_or(attempt->round_limit, attempt->rounds) : UNKNOWN;

        return is_known(rounds) ? arena_printf(arena, "ran out of rounds (%" PRId64 ")", rounds)
                                : "ran out of rounds";
    }
    if (ran_out_of_time(story))
        return "ran out of time";
    if (strstr(story->status, "stall"))
        return "stalled";
    if (story->reason)
        return arena_printf(arena, "failed (“%s”)", story->reason);
    return text_equal(story->status, "failed")
               ? "failed"
               : arena_printf(arena, "ended with %s", story->status);
}

/* The last success that counts as earlier than the failure only for its file's mtime or name. */
static const struct attempt *find_undated_success(const struct story *story)
{
    for (size_t i = story->attempts.count; story->deciding && i-- > 0;) {
        const struct attempt *attempt = story->attempts.items[i];

        if (progress_of(attempt->status) == PROGRESS_DONE && attempt->place.clock == CLOCK_MTIME &&
            !text_equal(attempt->place.file, story->deciding->place.file))
            return attempt;
    }
    return NULL;
}

/* The stories of an epic that failed for one cause. */
struct failed_stories {
    struct finding *finding;
    const char *group;
    const struct ending *first;
    struct strings fates;
    struct strings doubtful;
    size_t unordered; /* those with a success that may have come before or after */
};

/* Stories without a known cause are told together. */
static const char *group_of(const struct ending *failure)
{
    return cause_is(failure->cause, "unknown") ? "" : failure->group;
}

static void add_failure(const struct analysis *analysis, const struct story *story,
                        const struct ending *failure, struct failed_stories *failed)
{
    struct arena *arena = analysis->arena;
    const struct place *place = story->deciding ? &story->deciding->place : &story->place;
    const struct attempt *success = find_undated_success(story);
    const char *fate =
        arena_printf(arena, "%s %s", story->place.id, story_describe_failure(arena, story));

    strings_add(arena, &failed->finding->tasks, story->place.id);
    analysis_cite(analysis, failed->finding, place, fate);
    strings_add(arena, &failed->fates, fate);
    if (success)
        strings_add(arena, &failed->doubtful, story->place.id);
    failed->unordered += !is_known(failure->resolved);
}

/* Every try at these stories that failed the same way, which the finding then answers for. */
static struct endings claim_failures(const struct analysis *analysis,
                                     const struct failed_stories *failed)
{
    const struct endings *all = &analysis->failures->failed;
    struct endings claimed = { 0 };

    for (size_t i = 0; i < all->count; i++) {
        struct ending *failure = all->items[i];

        if (failure->task && text_equal(group_of(failure), failed->group) &&
            text_equal(failure->place.project, failed->finding->project) &&
            strings_contain(&failed->finding->tasks, failure->task)) {
            failure->told_by = failed->finding;
            *ARRAY_PUSH(analysis->arena, &claimed) = failure;
        }
    }
    return claimed;
}

static const char *title_of(struct arena *arena, const struct epic *epic,
                            const struct failed_stories *failed)
{
    const char *story = failed->finding->tasks.items[0];
    const char *why = failed->finding->knows_cause
                          ? arena_printf(arena, "failed %s", failure_clause(arena, failed->first))
                          : NULL;
    const char *fate = why ? arena_printf(arena, "%s %s", story, why) : failed->fates.items[0];

    if (failed->fates.count > 1)
        return arena_printf(arena, "%s of %s %s",
                            phrase_count(arena, (int64_t)failed->fates.count, "story"),
                            epic_full_label(arena, epic), text_or(why, "failed"));
    if (text_equal(story, epic->place.id))
        return arena_printf(arena, "Story %s", fate);
    return arena_printf(arena, "In %s, %s", epic_full_label(arena, epic), fate);
}

static void explain(const struct analysis *analysis, const struct epic *epic,
                    const struct failed_stories *failed)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = failed->finding;
    const struct endings claimed = claim_failures(analysis, failed);
    const bool may_be_over = failed->unordered == failed->fates.count;

    failures_explain(analysis, finding, &claimed);
    finding->cases = (int64_t)finding->tasks.count;
    member_set_texts(finding->data, "stories", &finding->tasks);
    finding->weight = (double)failed->fates.count;
    finding->title = title_of(arena, epic, failed);
    if (may_be_over)
        finding->severity = SEVERITY_INFO;
    finding->summary = may_be_over ? "A success is recorded too, and may have come later."
                                   : "No later success is recorded.";
    if (claimed.count > failed->fates.count)
        finding->summary =
            arena_printf(arena, "%s %s", failures_recurrence(arena, &claimed), finding->summary);
    if (failed->fates.count > 1 || finding->knows_cause)
        finding->summary = arena_printf(arena, "%s. %s",
                                        phrase_list(arena, &failed->fates, MOST_STORIES_IN_FINDING),
                                        finding->summary);
    finding->is_suspected = may_be_over || failed->doubtful.count == failed->fates.count;
    if (failed->doubtful.count > 0)
        finding->caveat = arena_printf(
            arena,
            "%s passed in another file, which is taken for the earlier one by its mtime and name "
            "alone. Import with --time, or commit the files, to date them.",
            phrase_list(arena, &failed->doubtful, MOST_STORIES_IN_FINDING));
}

/* NULL if the story is not this rule's to report. */
static const struct ending *open_failure(const struct analysis *analysis, const struct story *story)
{
    const struct ending *failure =
        map_get(&analysis->failures->last_of_task,
                project_key(analysis->arena, story->place.project, story->place.id));

    if (story->progress != PROGRESS_FAILED || !failure || failure->resolved == 1)
        return NULL;
    return is_left_to_turn_limits(analysis, story, failure) ? NULL : failure;
}

static void find_failures(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct failed_stories) causes = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct ending *failure = open_failure(analysis, epic->stories.items[i]);
        size_t at = 0;

        if (!failure)
            continue;
        const char *group = group_of(failure);

        while (at < causes.count && !text_equal(causes.items[at].group, group))
            at++;
        if (at == causes.count) {
            struct finding *finding = epic_begin_finding(analysis, "story-failed", epic, NULL);

            /* The first cause keeps the epic's own id, by which a team may have accepted it. */
            if (at > 0) {
                finding->id = finding_id(arena, finding->rule, finding->id, group);
                finding->former_id = NULL;
            }
            *ARRAY_PUSH(arena, &causes) = (struct failed_stories){ finding, group, failure };
        }
        add_failure(analysis, epic->stories.items[i], failure, &causes.items[at]);
    }
    for (size_t i = 0; i < causes.count; i++)
        explain(analysis, epic, &causes.items[i]);
}

/* Only where the epic's other stories show that the workflow does record test results. */
static void find_untested(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = NULL;
    struct strings names = { 0 };
    bool records_tests = false;

    for (size_t i = 0; i < epic->stories.count; i++)
        records_tests = records_tests || is_known(epic->stories.items[i]->tests_passed);
    for (size_t i = 0; records_tests && i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_DONE || is_known(story->tests_passed))
            continue;
        if (!finding)
            finding = epic_begin_finding(analysis, "story-tests-not-recorded", epic, NULL);
        strings_add(arena, &names, story->place.id);
        analysis_cite(analysis, finding, &story->place, story->place.id);
    }
    if (!finding)
        return;
    member_set_texts(finding->data, "stories", &names);
    finding->cases = (int64_t)names.count;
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
        if (story_has_metrics(epic->stories.items[i]))
            *ARRAY_PUSH(arena, &measured.stories) = epic->stories.items[i];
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
    const struct epic_totals *totals = &epic->totals;
    const struct epic_totals own = add_up_measured(arena, epic);
    const struct claim claims[] = {
        { "stories", "story", epic->reported.stories, totals->stories, own.stories },
        { "completed", "completed story", epic->reported.completed, totals->completed,
          own.completed },
        { "failed", "failed story", epic->reported.failed, totals->failed, own.failed },
        { "skipped", "skipped story", epic->reported.skipped, totals->skipped, own.skipped },
        { "chunks", "chunk", epic->reported.chunks, totals->chunks_planned, own.chunks_planned },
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

void epic_check_stories(struct analysis *analysis, const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        if (story_is_done_in_name_only(epic->stories.items[i]))
            report_in_name_only(analysis, epic, epic->stories.items[i]);
    }
    find_failures(analysis, epic);
    find_untested(analysis, epic);
    epic_check_agreement(analysis, epic);
    /* The summary of an epic that is under way may rightly lag behind. */
    if (epic->stories.count > 0 && !epic->has_counts_only && epic->progress != PROGRESS_OPEN)
        find_summary_mismatch(analysis, epic);
}
