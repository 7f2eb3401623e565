#include "analyze/test_selection/score.h"

#include "analyze/policy/selection.h"
#include "base/phrase.h"

struct pick pick_nothing(struct arena *arena, const struct suite *suite,
                         const struct suite_run *run)
{
    return (struct pick){ run, arena_array(arena, suite->tests.count, sizeof(bool)) };
}

static struct pick pick_selected(struct arena *arena, const struct suite *suite,
                                 const struct suite_run *run, struct selection selection)
{
    bool *takes_file = arena_array(arena, suite->files.count, sizeof *takes_file);
    struct pick pick = pick_nothing(arena, suite, run);

    for (size_t i = 0; i < suite->files.count; i++) {
        const struct test_file *file = suite->files.items[i];

        takes_file[i] = selection_takes(&selection, file->path, file->module) != NOT_SELECTED;
    }
    for (size_t i = 0; i < run->results.count; i++)
        pick.takes[run->results.items[i].test] = takes_file[run->results.items[i].file];
    pick.is_by_paths = !selection.full_because;
    selection_free(&selection);
    return pick;
}

struct pick pick_by_rule(struct arena *arena, const struct suite *suite,
                         const struct suite_run *run)
{
    return pick_selected(arena, suite, run,
                         selection_of(arena, suite->rule, &suite->test_set, &run->changed));
}

struct pick pick_by_rule_alone(struct arena *arena, const struct suite *suite,
                               const struct suite_run *run)
{
    return pick_selected(
        arena, suite, run,
        selection_by_rule_alone(arena, suite->rule, &suite->test_set, &run->changed));
}

bool pick_judges(const struct pick *pick, const struct failure *failure)
{
    return failure->class == FAILURE_COUNTED && (failure->file->is_mapped || !pick->is_by_paths);
}

bool pick_catches_any(const struct pick *pick)
{
    for (size_t i = 0; i < pick->run->failures.count; i++) {
        const struct failure *failure = &pick->run->failures.items[i];

        if (pick_judges(pick, failure) && pick->takes[failure->test->index])
            return true;
    }
    return false;
}

static void count(struct rate *rate, bool is_hit, int64_t amount)
{
    rate->hits += is_hit ? amount : 0;
    rate->total += amount;
}

static void add_failures(struct score *score, const struct pick *pick)
{
    const int64_t failures_before = score->failures.total;
    bool are_all_first = true;

    for (size_t i = 0; i < pick->run->failures.count; i++) {
        const struct failure *failure = &pick->run->failures.items[i];

        if (pick_judges(pick, failure)) {
            count(&score->failures, pick->takes[failure->test->index], 1);
            are_all_first = are_all_first && failure->is_first;
        } else if (failure->class == FAILURE_COUNTED) {
            score->unmapped++;
        } else {
            score->set_aside[failure->class]++;
        }
    }
    if (score->failures.total == failures_before)
        return;
    count(&score->failing_runs, pick_catches_any(pick), 1);
    count(&score->first_failures, pick_catches_any(pick), are_all_first);
}

void score_add(struct score *score, const struct pick *pick)
{
    score->runs++;
    for (size_t i = 0; i < pick->run->results.count; i++) {
        const struct result *result = &pick->run->results.items[i];

        if (result->status == TEST_SKIPPED)
            continue;
        count(&score->selected, pick->takes[result->test], 1);
        count(&score->time_ms, pick->takes[result->test], larger(result->duration_ms, 0));
    }
    add_failures(score, pick);
}

const char *recall_phrase(struct arena *arena, struct rate rate)
{
    const struct interval interval = rate_interval(rate);

    if (rate.total == 0)
        return "nothing to measure";
    return arena_printf(arena, "%s (%s to %s)", phrase_of(arena, rate.hits, rate.total),
                        phrase_percent(arena, interval.low), phrase_percent(arena, interval.high));
}
