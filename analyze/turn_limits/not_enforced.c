/* turn-limit-not-enforced: runs go past their limit. */
#include "analyze/turn_limits/diagnosis.h"
#include "base/member.h"
#include "base/phrase.h"

/* Only a count in the limit's own unit can show it. A run that was stopped may count one more. */
static bool went_past(const struct run *run)
{
    if (!run->is_exact || !is_known(run->limit) || run->limit_basis >= LIMIT_INFERRED)
        return false;
    if (run->hit == 1 && run->is_from_transcript)
        return false; /* older versions counted tool results, of which one request can have many */
    return run->turns > run->limit + run_was_stopped(run);
}

static const struct run *furthest_past(const struct runs *past)
{
    const struct run *furthest = runs_first(past);

    for (size_t i = 1; i < past->count; i++) {
        if (past->items[i]->turns - past->items[i]->limit > furthest->turns - furthest->limit)
            furthest = past->items[i];
    }
    return furthest;
}

static void report(struct analysis *analysis, struct run_group *group, const struct runs *series,
                   const struct runs *past, bool is_enforced_again)
{
    struct arena *arena = analysis->arena;
    const struct run *furthest = furthest_past(past);
    struct finding *finding = diagnosis_begin(analysis, group, "turn-limit-not-enforced", past);
    int64_t extra_turns = 0;

    for (size_t i = 0; i < past->count; i++)
        extra_turns += past->items[i]->turns - past->items[i]->limit;
    finding->severity = SEVERITY_WARNING;
    finding->is_resolved = is_enforced_again;
    finding->is_suspected = furthest->limit_basis == LIMIT_CONFIGURED || past->count == 1;
    finding->title = arena_printf(arena, "The turn limit%s, %" PRId64 ", is not enforced",
                                  run_group_where(analysis, group), furthest->limit);
    finding->summary = arena_printf(arena, "%s runs went past it, the furthest to %s. It began %s.",
                                    phrase_of(arena, (int64_t)past->count, (int64_t)series->count),
                                    phrase_count(arena, furthest->turns, "turn"),
                                    place_when(arena, &runs_first(past)->place));
    finding->cost =
        arena_printf(arena, "%s beyond the limit.", phrase_count(arena, extra_turns, "turn"));
    finding->cause = "The setting does not reach the agent, or the turns are counted in another "
                     "unit than the limit.";
    finding->fix = is_enforced_again ? "It is over: a later run was stopped at the limit."
                                     : "Check that the option is spelt and placed as the agent "
                                       "expects, by a run with a limit "
                                       "of 1. If the count is the agent's num_turns, record it "
                                       "with turns_basis upper_bound.";
    finding->chart = chart_turns(analysis, group, series, NULL, NULL);
    finding->turn_limit = furthest->limit;
    member_set_integer(finding->data, "limit", furthest->limit);
    member_set_integer(finding->data, "runs_over", (int64_t)past->count);
    member_set_integer(finding->data, "most_turns", furthest->turns);
    diagnosis_cite_run(analysis, finding, furthest, "the furthest");
    diagnosis_cite_setting(analysis, finding, group);
    for (size_t i = 0; i < past->count && i < MOST_RUNS_CITED; i++)
        diagnosis_cite_run(analysis, finding, past->items[i], "past it");
}

void find_unenforced_limit(struct analysis *analysis, struct run_group *group,
                           const struct runs *series)
{
    struct runs past = { 0 };
    bool is_enforced_again = false;

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];

        if (went_past(run))
            *ARRAY_PUSH(analysis->arena, &past) = run;
        if (went_past(run) || (run_was_stopped(run) && run->outcome))
            is_enforced_again = !went_past(run);
    }
    if (runs_are_shown(analysis, &past))
        report(analysis, group, series, &past, is_enforced_again);
}
