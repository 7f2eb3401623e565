/* The rules about one epic's stories: failures, work done in name only, and faulty records. */
#include "analyze/endings/endings.h"
#include "analyze/epics/epics.h"
#include "base/path.h"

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
    if (story->chunks)
        return story->chunks->place.file;
    return story->review && is_known(story->chunks_planned) ? story->review->place.file : NULL;
}

/* What is wrong with a story, what is known of that, and what to do. */
struct flaws {
    struct finding *finding;
    struct prose names;
    struct prose sentences;
    struct prose steps;
};

static void tell_of_tests(const struct analysis *analysis, const struct story *story,
                          struct flaws *flaws)
{
    const bool fails_own = story->tests_passed == 0;

    prose_add(&flaws->names, "failing %s", fails_own ? "tests" : "integration tests");
    prose_add(&flaws->steps, "make its tests pass");
    flaws->finding->severity = SEVERITY_ERROR;
    if (fails_own && story->test_attempts > 1)
        prose_add(&flaws->sentences, "Its tests still failed after %s.",
                  phrase_count(analysis->arena, story->test_attempts, "attempt"));
    if (fails_own && story->test_attempts >= analysis->settings->workflow.max_test_attempts)
        flaws->finding->cause = "The workflow moves on when a story has used up its test attempts.";
}

static void tell_of_chunks(const struct analysis *analysis, const struct story *story,
                           struct flaws *flaws)
{
    struct arena *arena = analysis->arena;

    if (story->chunks_failed > 0)
        prose_count(&flaws->names, story->chunks_failed, "failed chunk", 1);
    else
        prose_count(&flaws->names, story->chunks_skipped, "skipped chunk", 1);
    prose_add(&flaws->steps, "finish its chunks");
    for (const struct chunk *chunk = story->chunks; chunk; chunk = chunk->next) {
        const char *name = path_base(chunk->place.id);

        if (chunk->success != 0)
            continue;
        const char *fate =
            arena_printf(arena, "%s%s %s", text_starts_with(name, "chunk") ? "" : "chunk ", name,
                         chunk->was_skipped ? "never ran" : "failed");

        analysis_cite(analysis, flaws->finding, &chunk->place, fate);
        if (chunk->retries > 0)
            fate = arena_printf(arena, "%s after %s", fate,
                                phrase_count(arena, chunk->retries, "retry"));
        if (chunk->was_skipped)
            prose_add(&flaws->sentences, "Its %s, as it needed a chunk that had failed.", fate);
        else if (chunk->failure_reason)
            prose_add(&flaws->sentences, "Its %s (“%s”).", fate, chunk->failure_reason);
        else
            prose_add(&flaws->sentences, "Its %s.", fate);
    }
}

static void tell_of_review(const struct analysis *analysis, const struct story *story,
                           struct flaws *flaws)
{
    const struct subject *review = story->review;
    struct finding *finding = flaws->finding;

    prose_add(&flaws->names, "%s review issue%s open",
              grades_describe(analysis->arena, &review->open, GRADE_HIGH),
              story->severe_issues == 1 ? "" : "s");
    prose_add(&flaws->steps, "fix the open issues");
    if (is_known(review->rounds))
        prose_add(&flaws->sentences, "Review round %" PRId64 ", its last, did not pass.",
                  review->rounds);
    else
        prose_add(&flaws->sentences, "Its last review did not pass.");
    analysis_cite(analysis, finding, &review->place, "what the last review left");
    if (review->open.of[GRADE_CRITICAL] > 0)
        finding->severity = SEVERITY_ERROR;
    if (!finding->cause && review_is_out_of_rounds(review->rounds, &analysis->settings->workflow))
        finding->cause = "The workflow moves on when a story has used up its review rounds.";
}

static void report_in_name_only(struct analysis *analysis, const struct story *story)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = epic_begin_finding(analysis, IN_NAME_ONLY, story->epic, story);
    struct flaws flaws = { finding, { arena }, { arena }, { arena } };
    const struct grades *open = story->severe_issues > 0 ? &story->review->open : NULL;

    /* The first place is often the only one shown, and a sprint status says nothing of flaws. */
    if (!text_equal(story_metrics_file(story), story->place.file))
        finding_add_evidence(arena, finding, story_metrics_file(story), UNKNOWN, "its metrics");
    analysis_cite(analysis, finding, &story->place, "its status");
    if (story->tests_passed == 0 || story->integration_tests_passed == 0)
        tell_of_tests(analysis, story, &flaws);
    if (story->chunks_failed > 0 || story->chunks_skipped > 0)
        tell_of_chunks(analysis, story, &flaws);
    if (open)
        tell_of_review(analysis, story, &flaws);
    prose_add(&flaws.sentences, "%s",
              flaws.sentences.parts.count ? "It is recorded as completed all the same."
                                          : "Its status and the rest of its record disagree.");
    strings_add(arena, &finding->tasks, story->place.id);
    finding->title = arena_printf(arena, "Story %s was marked completed with %s", story->place.id,
                                  prose_list(&flaws.names));
    finding->summary = prose_sentences(&flaws.sentences);
    finding->fix = arena_printf(arena,
                                "Reopen %s to %s. Have the workflow mark such a story as failed, "
                                "so that it is not merged.",
                                story->place.id, prose_list(&flaws.steps));
    if (story->duration_ms > 0)
        finding->cost = arena_printf(arena, "%s of agent time went into work that is not done.",
                                     phrase_duration(arena, story->duration_ms));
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

const char *story_describe_failure(struct arena *arena, const struct story *story)
{
    const struct attempt *attempt = story->deciding;
    const int64_t rounds = attempt ? known_or(attempt->round_limit, attempt->rounds) : UNKNOWN;

    /* A plan's status may be a plain "failed", with the orchestrator's words as the reason. */
    if (status_is_out_of_rounds(story->status) || status_is_out_of_rounds(story->reason) ||
        strstr(text_or(story->reason, ""), "exceeded without approval"))
        return is_known(rounds) ? arena_printf(arena, "ran out of rounds (%" PRId64 ")", rounds)
                                : "ran out of rounds";
    if (strstr(story->status, "timeout") || text_equal(story->status, "timed_out"))
        return "ran out of time";
    if (strstr(story->status, "stall"))
        return "stalled";
    if (story->reason)
        return arena_printf(arena, "failed (“%s”)", story->reason);
    return text_equal(story->status, "failed")
               ? "failed"
               : arena_printf(arena, "ended with %s", story->status);
}

/* Whether a success counts as earlier than the failure only for its file's mtime or name. */
static bool has_undated_success(const struct story *story)
{
    for (const struct attempt *attempt = story->attempts; attempt; attempt = attempt->next) {
        if (story->deciding && progress_of(attempt->status) == PROGRESS_DONE &&
            attempt->place.clock == CLOCK_MTIME &&
            !text_equal(attempt->place.file, story->deciding->place.file))
            return true;
    }
    return false;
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
    const char *fate =
        arena_printf(arena, "%s %s", story->place.id, story_describe_failure(arena, story));

    strings_add(arena, &failed->finding->tasks, story->place.id);
    analysis_cite(analysis, failed->finding, place, fate);
    strings_add(arena, &failed->fates, fate);
    if (has_undated_success(story))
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

/* One cause is one finding. turn-limits always reports an inner limit that is the outer one. */
static bool is_left_to_turn_limits(const struct analysis *analysis, const struct story *story)
{
    const struct attempt *attempt = story->deciding;

    if (!attempt || attempt->limit_hits < LEAST_CALLS ||
        attempt->limit_hits != attempt->finished_runs)
        return false;
    return (is_known(attempt->turn_limit) && attempt->turn_limit == attempt->round_limit) ||
           results_explain(analysis->results, "story-failed", story->place.project,
                           story->place.id);
}

static void find_failures(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct failed_stories) causes = { 0 };

    for (const struct story *story = epic->stories; story; story = story->next) {
        const struct ending *failure =
            map_get(&analysis->failures->last_of_task,
                    project_key(arena, story->place.project, story->place.id));
        size_t at = 0;

        if (story->progress != PROGRESS_FAILED || !failure || failure->resolved == 1 ||
            failure_limit_finding(analysis, failure) || is_left_to_turn_limits(analysis, story))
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
        add_failure(analysis, story, failure, &causes.items[at]);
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

    for (const struct story *story = epic->stories; story; story = story->next)
        records_tests = records_tests || is_known(story->tests_passed);
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (!records_tests || story->progress != PROGRESS_DONE || is_known(story->tests_passed))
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
static struct epic_totals add_up_measured(const struct epic *epic)
{
    struct epic_totals totals = { .chunks_planned = epic->totals.chunks_planned };

    for (const struct story *story = epic->stories; story; story = story->next) {
        if (!story_has_metrics(story))
            continue;
        totals.stories++;
        totals.completed += story->progress == PROGRESS_DONE;
        totals.failed += story->progress == PROGRESS_FAILED;
        totals.skipped += story->progress == PROGRESS_SKIPPED;
    }
    return totals.stories > 0 ? totals : epic->totals;
}

static void cite_metrics(const struct analysis *analysis, struct finding *finding,
                         const struct epic *epic)
{
    const char *file = NULL;

    for (const struct story *story = epic->stories; story && !file; story = story->next)
        file = story_metrics_file(story);
    if (file && !text_equal(file, epic->place.file))
        finding_add_evidence(analysis->arena, finding, file, UNKNOWN, "the epic's metrics");
    else
        analysis_cite(analysis, finding, &epic->place, "the epic's metrics");
}

static void find_summary_mismatch(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct epic_totals *totals = &epic->totals;
    const struct epic_totals own = add_up_measured(epic);
    const struct claim claims[] = {
        { "stories", "story", epic->reported.stories, totals->stories, own.stories },
        { "completed", "completed story", epic->reported.completed, totals->completed,
          own.completed },
        { "failed", "failed story", epic->reported.failed, totals->failed, own.failed },
        { "skipped", "skipped story", epic->reported.skipped, totals->skipped, own.skipped },
        { "chunks", "chunk", epic->reported.chunks, totals->chunks_planned, own.chunks_planned },
    };
    struct finding *finding = NULL;
    struct prose wrong = { arena };

    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        const struct claim *claim = &claims[i];

        if (!is_known(claim->reported) || !is_known(claim->counted) ||
            claim->reported == claim->counted || claim->reported == claim->measured)
            continue;
        if (!finding)
            finding = epic_begin_finding(analysis, "epic-summary-mismatch", epic, NULL);
        json_object_set_new(finding->data, claim->key,
                            json_pack("{sIsI}", "reported", (json_int_t)claim->reported, "counted",
                                      (json_int_t)claim->counted));
        prose_add(&wrong, "%s where its rows hold %" PRId64,
                  phrase_count(arena, claim->reported, claim->noun), claim->counted);
    }
    if (!finding)
        return;
    finding->title = arena_printf(arena, "The summary of %s disagrees with its own rows",
                                  epic_label(arena, epic));
    finding->summary = arena_printf(arena, "It says %s. This report counts the rows.",
                                    strings_join(arena, &wrong.parts, "; "));
    finding->fix =
        "Have a script compute the summary from the stories, and do not quote it until then.";
    cite_metrics(analysis, finding, epic);
}

void epic_check_stories(struct analysis *analysis, const struct epic *epic)
{
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (story->is_in_name_only && story_has_flaws(story))
            report_in_name_only(analysis, story);
    }
    find_failures(analysis, epic);
    find_untested(analysis, epic);
    /* The summary of an epic that is under way may rightly lag behind. */
    if (epic->stories && !epic->has_counts_only && epic->progress != PROGRESS_OPEN)
        find_summary_mismatch(analysis, epic);
}
