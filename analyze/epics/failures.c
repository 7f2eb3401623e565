/* story-failed: the stories of an epic that failed, with no later success. */
#include "analyze/epics/findings.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_CALLS = 3 /* before "every call" says more than chance */
};

static bool was_always_cut_off(const struct attempt *attempt)
{
    return attempt && attempt->limit_hits >= LEAST_CALLS &&
           attempt->limit_hits == attempt->finished_runs;
}

static bool had_only_errors(const struct attempt *attempt)
{
    return attempt && attempt->errors >= LEAST_CALLS && attempt->errors == attempt->runs;
}

/* One cause is one finding. turn-limits always reports an inner limit that is the outer one. */
static bool is_left_to_turn_limits(const struct analysis *analysis, const struct story *story)
{
    const struct attempt *attempt = story->deciding;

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

/* What its agent calls show; NULL if they do not all point one way. */
static const char *find_cause(struct arena *arena, const struct story *story)
{
    const struct attempt *attempt = story->deciding;

    if (was_always_cut_off(attempt))
        return arena_printf(arena, "All %" PRId64 " finished agent calls of %s hit the turn limit.",
                            attempt->limit_hits, story->place.id);
    if (had_only_errors(attempt))
        return arena_printf(arena, "All %" PRId64 " agent calls of %s ended in an error%s.",
                            attempt->errors, story->place.id,
                            attempt->error ? arena_printf(arena, " (%s)", attempt->error) : "");
    return NULL;
}

static const char *advise(const struct story *story)
{
    if (was_always_cut_off(story->deciding))
        return "Raise the turn limit or split the task: more rounds will be cut off the same way.";
    if (had_only_errors(story->deciding))
        return "Mend the error that stops the agent, and run the task again: more rounds will "
               "not help.";
    if (ran_out_of_rounds(story) || strstr(story->status, "stall"))
        return "Read the feedback of the last rounds before you allow more of them: the same "
               "complaint each time means that the task, or the check on it, has to change.";
    if (ran_out_of_time(story))
        return "Split the task, or allow it more time if the log shows that it was making headway.";
    return "Find the cause in the log, mend it, and run the story again.";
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

struct failures {
    struct strings fates;
    struct strings causes;
    struct strings fixes;
    struct strings doubtful;
    size_t unordered; /* of those, the ones whose files were copied together */
    const struct story *last;
    int64_t lost_ms;
};

static void add_failure(const struct analysis *analysis, struct finding *finding,
                        const struct story *story, struct failures *failures)
{
    struct arena *arena = analysis->arena;
    const struct place *place = story->deciding ? &story->deciding->place : &story->place;
    const char *cause = find_cause(arena, story);
    const struct attempt *success = find_undated_success(story);
    const char *fate =
        arena_printf(arena, "%s %s", story->place.id, story_describe_failure(arena, story));

    strings_add(arena, &finding->tasks, story->place.id);
    analysis_cite(analysis, finding, place, fate);
    strings_add(arena, &failures->fates, fate);
    strings_add_once(arena, &failures->fixes, advise(story));
    if (cause && failures->causes.count < MOST_STORIES_IN_FINDING)
        strings_add(arena, &failures->causes, cause);
    if (success) {
        strings_add(arena, &failures->doubtful, story->place.id);
        failures->unordered += success->place.sort_ms == place->sort_ms;
    }
    failures->last = story;
    failures->lost_ms = sum_known(failures->lost_ms, story->duration_ms);
}

static void explain(struct arena *arena, struct finding *finding, const struct failures *failures)
{
    const bool may_be_over = failures->unordered == failures->fates.count;

    finding->severity = may_be_over ? SEVERITY_INFO : SEVERITY_WARNING;
    finding->summary = may_be_over ? "A success is recorded too, and may have come later."
                                   : "No later success is recorded.";
    if (failures->fates.count > 1)
        finding->summary = arena_printf(
            arena, "%s. %s", phrase_list(arena, &failures->fates, MOST_STORIES_IN_FINDING),
            finding->summary);
    finding->fix = strings_join(arena, &failures->fixes, " ");
    finding->is_suspected = failures->doubtful.count == failures->fates.count;
    if (failures->causes.count > 0)
        finding->cause = strings_join(arena, &failures->causes, " ");
    if (failures->lost_ms > 0)
        finding->cost = arena_printf(arena, "At least %s of agent time.",
                                     phrase_duration(arena, failures->lost_ms));
    if (failures->doubtful.count > 0)
        finding->caveat = arena_printf(
            arena,
            "%s passed in another file, which is taken for the earlier one by its mtime and name "
            "alone. Import with --time, or commit the files, to date them.",
            phrase_list(arena, &failures->doubtful, MOST_STORIES_IN_FINDING));
}

static const char *title_of(struct arena *arena, const struct epic *epic,
                            const struct failures *failures)
{
    const struct story *story = failures->last;

    if (failures->fates.count > 1)
        return arena_printf(arena, "%s of %s failed",
                            phrase_count(arena, (int64_t)failures->fates.count, "story"),
                            epic_full_label(arena, epic));
    if (text_equal(story->place.id, epic->place.id))
        return arena_printf(arena, "Story %s", failures->fates.items[0]);
    return arena_printf(arena, "In %s, %s", epic_full_label(arena, epic), failures->fates.items[0]);
}

void epic_find_failures(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = NULL;
    struct failures failures = { .lost_ms = UNKNOWN };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_FAILED || is_left_to_turn_limits(analysis, story))
            continue;
        if (!finding)
            finding = epic_begin_finding(analysis, "story-failed", epic, NULL);
        add_failure(analysis, finding, story, &failures);
    }
    if (!finding)
        return;
    finding->cases = (int64_t)finding->tasks.count;
    member_set_texts(finding->data, "stories", &finding->tasks);
    finding->weight = (double)failures.fates.count;
    finding->title = title_of(arena, epic, &failures);
    explain(arena, finding, &failures);
}
