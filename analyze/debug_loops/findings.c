#include "analyze/debug_loops/describe.h"
#include "analyze/debug_loops/report.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_NAMED = 3
};

struct loss loss_of(const struct streaks *loops)
{
    struct loss loss = { UNKNOWN, { UNKNOWN, 0 } };

    for (size_t i = 0; i < loops->count; i++) {
        loss.time_ms = sum_known(loss.time_ms, streak_duration_ms(loops->items[i]));
        outlay_add(&loss.spend, loops->items[i]->spend);
    }
    return loss;
}

const char *loss_phrase(struct arena *arena, struct loss loss)
{
    if (!is_known(loss.time_ms))
        return NULL;
    const char *time = phrase_duration(arena, loss.time_ms);

    if (!is_known(loss.spend.tokens))
        return time;
    return arena_printf(
        arena, "%s and %s tokens%s", time, phrase_magnitude(arena, loss.spend.tokens),
        loss.spend.usd > 0 ? arena_printf(arena, " (%s)", phrase_dollars(arena, loss.spend.usd))
                           : "");
}

static const char *tell(struct arena *arena, const struct streak *loop)
{
    const char *task = loop->first->task ? arena_printf(arena, " in %s", loop->first->task) : "";
    const int64_t wait_ms =
        loop->pass ? time_between(loop->last->trial.time_ms, loop->pass->trial.time_ms) : UNKNOWN;
    const char *ending = loop->pass ? "It passed in the end" : "No later pass is recorded";

    if (is_known(wait_ms))
        ending = arena_printf(arena, "It passed %s later", phrase_duration(arena, wait_ms));
    return arena_printf(arena, "%s%s, %s. %s.",
                        phrase_capitalised(arena, place_when(arena, &loop->first->place)), task,
                        loop_headline(arena, loop), ending);
}

static const char *summarise(struct arena *arena, const struct streaks *loops)
{
    struct strings sentences = { 0 };

    for (size_t i = 0; i < loops->count && i < MOST_NAMED; i++)
        strings_add(arena, &sentences, tell(arena, loops->items[i]));
    if (loops->count > MOST_NAMED)
        strings_add(
            arena, &sentences,
            arena_printf(arena, "It happened %s.",
                         phrase_count(arena, (int64_t)(loops->count - MOST_NAMED), "more time")));
    return strings_join(arena, &sentences, " ");
}

static const char *title_of(struct arena *arena, const struct streaks *loops)
{
    const struct streak *longest = loops->items[0];

    if (loops->count == 1)
        return arena_printf(arena, "Debugging got stuck when %s", loop_headline(arena, longest));
    return arena_printf(arena, "Debugging got stuck %s %s, longest on %s",
                        phrase_times(arena, (int64_t)loops->count),
                        longest->pass ? "before the test passed" : "with no pass afterwards",
                        loop_test_name(longest));
}

static const char *cost_of(struct arena *arena, const struct streaks *loops)
{
    const struct loss loss = loss_of(loops);
    int64_t measured = 0;

    if (!is_known(loss.time_ms))
        return NULL;
    for (size_t i = 0; i < loops->count; i++)
        measured += is_known(loops->items[i]->spend.tokens);
    const char *note = "";

    if (measured == 0)
        note = " Tokens are not recorded: import the transcripts (--transcripts) for those.";
    else if (measured < (int64_t)loops->count)
        note = arena_printf(arena, " Tokens are recorded for %s loops.",
                            phrase_of(arena, measured, (int64_t)loops->count));
    return arena_printf(arena, "%s, from the first failure on.%s", loss_phrase(arena, loss), note);
}

/* NULL if the loop is beyond doubt. */
static const char *doubt_about(const struct streak *loop)
{
    if (!is_known(streak_duration_ms(loop)))
        return "The attempts have no times of their own, so they may lie far apart.";
    if (loop->first->source == SOURCE_TEST_RUN && !loop->first->task && !loop->thread)
        return "This rests on test runs that name no task, which may be reruns of one build.";
    return NULL;
}

static void add_finding(struct analysis *analysis, const struct streaks *loops)
{
    struct arena *arena = analysis->arena;
    const struct streak *longest = loops->items[0];
    const char *project = longest->first->place.project;
    const struct loss loss = loss_of(loops);
    const char *cause = loop_cause(arena, longest);
    struct finding *finding =
        analysis_add_finding(analysis, "debug-loop", project, longest->pass ? "passed" : "open");

    finding->severity = SEVERITY_WARNING;
    finding->is_resolved = longest->pass != NULL;
    finding->caveat = doubt_about(longest);
    finding->is_suspected = finding->caveat != NULL;
    finding->weight = (double)known_or(loss.time_ms, 0) / (double)HOUR_MS;
    finding->subject = loop_test_name(longest);
    finding->title = analysis_name(analysis, project, title_of(arena, loops));
    finding->summary = summarise(arena, loops);
    finding->cost = cost_of(arena, loops);
    finding->cause =
        cause && loops->count > 1 ? arena_printf(arena, "Of the longest loop: %s", cause) : cause;
    finding->fix = arena_printf(
        arena,
        "%sRun 'debrief check loop' after each test run. When it says stuck, stop retrying and "
        "hand its brief to another agent.",
        longest->pass ? "" : arena_printf(arena, "See whether %s still fails. ", finding->subject));
    member_set_integer(finding->data, "loops", (int64_t)loops->count);
    member_set_integer(finding->data, "lost_ms", loss.time_ms);
    member_set_integer(finding->data, "lost_tokens", loss.spend.tokens);
    finding->cases = (int64_t)loops->count;
    for (size_t i = 0; i < loops->count && i < MOST_NAMED; i++) {
        loop_cite(analysis, finding, loops->items[i]);
        if (loops->items[i]->first->task)
            strings_add(arena, &finding->tasks, loops->items[i]->first->task);
    }
}

void loops_add_findings(struct analysis *analysis, const struct streaks *longest_first)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct streaks *) groups = { 0 };
    struct map by_key = { 0 };

    for (size_t i = 0; i < longest_first->count; i++) {
        struct streak *loop = longest_first->items[i];
        const char *key =
            project_key(arena, loop->first->place.project, loop->pass ? "passed" : "");
        struct streaks *group = map_get(&by_key, key);

        if (!group) {
            group = arena_alloc(arena, sizeof *group);
            map_put(arena, &by_key, key, group);
            *ARRAY_PUSH(arena, &groups) = group;
        }
        *ARRAY_PUSH(arena, group) = loop;
    }
    for (size_t i = 0; i < groups.count; i++)
        add_finding(analysis, groups.items[i]);
}
