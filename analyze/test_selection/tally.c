#include "analyze/test_selection/tally.h"

#include <math.h>

#include "analyze/policy/selection.h"
#include "analyze/test_selection/ranking.h"
#include "analyze/test_selection/recorded.h"

static void add_to_curve(struct arena *arena, struct tally *tally, const struct suite *suite,
                         const struct pick *pick, const struct candidates *ranked)
{
    bool *has_failed = arena_array(arena, suite->files.count, sizeof *has_failed);
    int64_t failing_files = 0;
    int64_t needed = 0;

    for (size_t i = 0; i < pick->run->failures.count; i++) {
        const struct failure *failure = &pick->run->failures.items[i];

        if (pick_judges(pick, failure) && !has_failed[failure->file->index]) {
            has_failed[failure->file->index] = true;
            failing_files++;
        }
    }
    for (size_t i = 0; i < ranked->count; i++) {
        needed += ranked->items[i].tests;
        if (has_failed[ranked->items[i].file->index])
            break;
    }
    for (int64_t step = 0; failing_files > 0 && step <= CURVE_STEPS; step++) {
        const double share = (double)step / CURVE_STEPS;

        tally->caught_by_ranking[step] +=
            needed * CURVE_STEPS <= step * (int64_t)pick->run->results.count;
        tally->caught_by_chance[step] += 1 - pow(1 - share, (double)failing_files);
    }
}

static void score_ranking(struct arena *arena, struct tally *tally,
                          const struct experience *experience, const struct suite_run *run)
{
    const struct suite *suite = experience->suite;
    struct candidates candidates = candidates_of(arena, suite, run);
    bool *takes_file = arena_array(arena, suite->files.count, sizeof *takes_file);
    struct pick pick = pick_nothing(arena, suite, run);

    candidates_rank(arena, &candidates, experience, &run->changed);
    for (size_t i = 0; i < candidates.count; i++)
        takes_file[candidates.items[i].file->index] = candidates.items[i].is_taken;
    for (size_t i = 0; i < run->results.count; i++)
        pick.takes[run->results.items[i].test] = takes_file[run->results.items[i].file];
    pick.is_by_paths = true;
    score_add(&tally->recommended, &pick);
    add_to_curve(arena, tally, suite, &pick, &candidates);
}

static void score_selections(struct arena *arena, struct tally *tally, const struct suite *suite,
                             const struct suite_run *run, bool is_later)
{
    const bool can_replay = run->knows_changes && selection_is_configured(suite->rule);
    const struct pick by_rule = can_replay ? pick_by_rule(arena, suite, run) : (struct pick){ 0 };
    const struct recorded_pick recorded = pick_as_recorded(arena, suite, run);

    if (recorded.latest) {
        score_add(&tally->recorded, &recorded.pick);
        tally->targeted_time_ms.hits += recorded.time_ms.hits;
        tally->targeted_time_ms.total += recorded.time_ms.total;
        holes_add(&tally->holes, suite, &recorded.pick,
                  (struct miss_context){ recorded.latest, can_replay ? &by_rule : NULL });
    }
    if (!can_replay)
        return;
    const struct pick alone = pick_by_rule_alone(arena, suite, run);

    score_add(&tally->replay, &alone);
    if (is_later)
        score_add(&tally->replay_later, &alone);
    holes_add(&tally->holes, suite, &by_rule,
              (struct miss_context){ .already_noted = recorded.latest ? &recorded.pick : NULL });
}

static void count_run(struct tally *tally, const struct suite *suite, const struct suite_run *run)
{
    tally->full_runs += run->is_full;
    tally->targeted_runs += run->is_targeted;
    tally->unscoped_runs += !run->is_full && !run->is_targeted;
    tally->runs_without_changes += run->is_full && !run->knows_changes;
    tally->unmapped.total += (int64_t)run->results.count;
    for (size_t i = 0; i < run->results.count; i++) {
        tally->unmapped.hits += !suite->files.items[run->results.items[i].file]->is_mapped;
        tally->failed_results += run->results.items[i].status == TEST_FAILED;
    }
}

static bool can_teach(const struct suite_run *run)
{
    return run->is_full && run->knows_changes;
}

void tally_add(struct tally *tally, const struct suite *suite)
{
    struct experience experience = { suite };
    struct arena scratch = { 0 };
    int64_t lessons = 0;

    for (size_t i = 0; i < suite->runs.count; i++)
        lessons += can_teach(&suite->runs.items[i]);
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];
        const bool is_later = can_teach(run) && experience.runs >= lessons * 3 / 5;

        if (run->is_shown)
            count_run(tally, suite, run);
        if (run->is_shown && run->is_full)
            score_selections(&scratch, tally, suite, run, is_later);
        if (run->is_shown && is_later)
            score_ranking(&scratch, tally, &experience, run);
        if (can_teach(run))
            experience_learn(&experience, run);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}
