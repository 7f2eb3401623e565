/* Holds each selection against the full runs: what it catches, and what it runs for that. */
#include <math.h>

#include "analyze/policy/path_kinds.h"
#include "analyze/test_selection/test_selection.h"
#include "base/repo.h"
#include "base/text.h"

/* Which targeted runs belong to a full run. */

static bool is_same(const char *a, const char *b)
{
    return a && text_equal(a, b);
}

static bool differs(const char *a, const char *b)
{
    return a && b && !text_equal(a, b);
}

static bool shares_branch_or_task(const struct suite_run *a, const struct suite_run *b)
{
    return is_same(a->branch, b->branch) || is_same(a->task, b->task);
}

/* A branch's own runs may be older than the full run of the line that it left. */
static bool is_since_last_full_run(const struct suite_run *targeted, const struct suite_run *full)
{
    const struct suite_run *previous = full->previous;

    if (!previous || targeted > previous)
        return true;
    return !text_equal(previous->branch, full->branch) && shares_branch_or_task(targeted, full);
}

/* On the same line of work, since its last full run. */
static bool leads_up_to(const struct suite *suite, const struct suite_run *targeted,
                        const struct suite_run *full)
{
    if (targeted > full || !is_since_last_full_run(targeted, full) ||
        differs(targeted->branch, full->branch) || differs(targeted->task, full->task))
        return false;
    return shares_branch_or_task(targeted, full) || !targeted->commit || !full->commit ||
           repo_precedes(suite->repo, targeted->commit, full->commit);
}

static bool has_counted_failure(const struct suite_run *run)
{
    for (size_t i = 0; i < run->failures.count; i++) {
        if (run->failures.items[i].class == FAILURE_COUNTED)
            return true;
    }
    return false;
}

/* A second full run of a commit would count its targeted runs, and the time saved, again. */
static bool is_rerun(const struct suite *suite, const struct suite_run *full)
{
    for (const struct suite_run *other = suite->runs.items; other < full; other++) {
        if (commits_are_same(other->commit, full->commit) && is_full_run_of_same_tests(other, full))
            return !has_counted_failure(full);
    }
    return false;
}

/* A failure may come from a part of the change that no targeted run was made for. */
static bool cover_the_change(struct arena *arena, const struct suite_runs *targeted,
                             const struct suite_run *full)
{
    struct map covered = { 0 };

    for (size_t i = 0; i < targeted->count; i++) {
        const struct suite_run *run = targeted->items[i];

        if (!run->knows_changes)
            return true;
        for (size_t j = 0; j < run->changed.count; j++)
            map_add(arena, &covered, run->changed.items[j]);
    }
    for (size_t i = 0; i < full->changed.count; i++) {
        if (!map_get(&covered, full->changed.items[i]) &&
            !path_is_documentation(full->changed.items[i]))
            return false;
    }
    return true;
}

static struct suite_runs targeted_runs_of(struct arena *arena, const struct suite *suite,
                                          const struct suite_run *full)
{
    struct suite_runs targeted = { 0 };
    bool has_same_commit = false;

    if (is_rerun(suite, full))
        return targeted;
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];
        const bool is_same_commit = commits_are_same(run->commit, full->commit);

        if (run->is_targeted && (is_same_commit || leads_up_to(suite, run, full))) {
            if (run->lacks_tests)
                return (struct suite_runs){ 0 };
            *ARRAY_PUSH(arena, &targeted) = run;
            has_same_commit = has_same_commit || is_same_commit;
        }
    }
    return has_same_commit || cover_the_change(arena, &targeted, full) ? targeted
                                                                       : (struct suite_runs){ 0 };
}

/* Those of the merges that had no full run of their own. */
static struct suite_runs targeted_runs_of_merges(struct arena *arena, const struct suite_run *full)
{
    struct suite_runs targeted = { 0 };

    for (size_t i = 0; i < full->merges.count; i++) {
        const struct merge *merge = &full->merges.items[i];

        for (size_t j = 0; !merge->full && j < merge->targeted.count; j++)
            *ARRAY_PUSH(arena, &targeted) = merge->targeted.items[j];
    }
    return targeted;
}

static bool merges_other_branches(const struct suite_run *full)
{
    for (size_t i = 0; i < full->merges.count; i++) {
        if (full->merges.items[i].last && !full->merges.items[i].last->is_on_trunk)
            return true;
    }
    return false;
}

/* Such a merge may have caused any failure, through no fault of a selection. */
static bool has_untested_merge(const struct suite_run *full)
{
    for (size_t i = 0; i < full->merges.count; i++) {
        const struct merge *merge = &full->merges.items[i];

        if (!merge->full && (merge->targeted.count == 0 || merge->targeted.items[0]->lacks_tests))
            return true;
    }
    return false;
}

/* Scoring. */

/* One full run, as it is being scored. */
struct scoring {
    struct arena *arena;
    struct tally *tally;
    const struct suite *suite;
    const struct suite_run *run;
};

/* What a selection takes of that run. */
struct pick {
    bool *takes;      /* by test; NULL if there is no such selection */
    bool is_by_paths; /* and so blind to tests without a file */
};

static struct pick pick_nothing(const struct scoring *scoring)
{
    return (struct pick){ arena_array(scoring->arena, scoring->suite->tests.count, sizeof(bool)) };
}

static struct pick pick_files(const struct scoring *scoring, const bool *takes_file, bool takes_all)
{
    const struct result *results = scoring->run->results.items;
    struct pick pick = pick_nothing(scoring);

    for (size_t i = 0; i < scoring->run->results.count; i++)
        pick.takes[results[i].test] = takes_all || takes_file[results[i].file];
    pick.is_by_paths = !takes_all;
    return pick;
}

static bool judges(struct pick pick, const struct failure *failure)
{
    return failure->class == FAILURE_COUNTED && (failure->file->is_mapped || !pick.is_by_paths);
}

static bool catches_any(struct pick pick, const struct suite_run *run)
{
    for (size_t i = 0; i < run->failures.count; i++) {
        if (judges(pick, &run->failures.items[i]) && pick.takes[run->failures.items[i].test->index])
            return true;
    }
    return false;
}

static void score_add(struct score *score, struct pick pick, const struct suite_run *run)
{
    const int64_t failures_before = score->failures.total;
    bool are_all_first = true;

    score->runs++;
    for (size_t i = 0; i < run->results.count; i++) {
        const struct result *result = &run->results.items[i];
        const int64_t duration_ms = larger(result->duration_ms, 0);

        if (result->status == TEST_SKIPPED)
            continue;
        rate_count(&score->selected, pick.takes[result->test]);
        score->time_ms.hits += pick.takes[result->test] ? duration_ms : 0;
        score->time_ms.total += duration_ms;
    }
    for (size_t i = 0; i < run->failures.count; i++) {
        const struct failure *failure = &run->failures.items[i];

        if (judges(pick, failure)) {
            rate_count(&score->failures, pick.takes[failure->test->index]);
            are_all_first = are_all_first && failure->is_first;
        } else if (failure->class == FAILURE_COUNTED) {
            score->unmapped++;
        } else {
            score->set_aside[failure->class]++;
        }
    }
    if (score->failures.total == failures_before)
        return;
    rate_count(&score->failing_runs, catches_any(pick, run));
    if (are_all_first)
        rate_count(&score->first_failures, catches_any(pick, run));
}

/* UNKNOWN if no test records its time. */
static int64_t duration_of(const struct suite_run *run)
{
    int64_t duration_ms = UNKNOWN;

    for (size_t i = 0; i < run->results.count; i++) {
        if (run->results.items[i].duration_ms >= 0)
            duration_ms = sum_known(duration_ms, run->results.items[i].duration_ms);
    }
    return duration_ms;
}

/* Also counts the time that they saved. */
static struct pick pick_as_recorded(const struct scoring *scoring,
                                    const struct suite_runs *targeted)
{
    const int64_t full_ms = known_or(duration_of(scoring->run), 0);
    const struct pick pick = pick_nothing(scoring);

    for (size_t i = 0; i < targeted->count; i++) {
        const struct suite_run *run = targeted->items[i];

        for (size_t j = 0; j < run->results.count; j++)
            pick.takes[run->results.items[j].test] |= run->results.items[j].status != TEST_SKIPPED;
        for (size_t j = 0; j < scoring->run->failures.count; j++) {
            const struct failure *failure = &scoring->run->failures.items[j];

            pick.takes[failure->test->index] |=
                failure->is_new && run_has_file(run, failure->file->index);
        }
        if (full_ms > 0 && (run->results.count == 0 || run->results.items[0].duration_ms >= 0)) {
            scoring->tally->targeted_time_ms.hits += known_or(duration_of(run), 0);
            scoring->tally->targeted_time_ms.total += full_ms;
        }
    }
    return pick;
}

/* A targeted run that failed stopped the change, even if the full run failed elsewhere. */
static bool was_stopped(const struct suite_run *targeted, const struct suite_run *full)
{
    if (targeted->commit && full->commit && !commits_are_same(targeted->commit, full->commit))
        return false;
    return run_has_failure(targeted);
}

/* That one merge ran a test says nothing for the next, so each is judged by itself. */
static void note_merged_misses(const struct scoring *scoring, struct pick recorded)
{
    const struct suite *suite = scoring->suite;
    const struct suite_run *run = scoring->run;

    for (size_t i = 0; i < run->failures.count; i++) {
        const struct failure *failure = &run->failures.items[i];

        if (!judges(recorded, failure))
            continue;
        struct miss miss = { run, failure, .is_open = !selection_is_configured(suite->files.rule),
                             .suspects = merges_suspected(suite->arena, run, failure) };

        for (size_t j = 0; j < miss.suspects.count; j++) {
            const struct merge *merge = &miss.suspects.items[j];
            const struct selection selection =
                selection_of(scoring->arena, &suite->files, &merge->changed);

            miss.targeted = merge->targeted.items[0];
            miss.has_escaped |= !run_has_failure(miss.targeted);
            miss.is_open |= !selection.all_because && !selection.takes[failure->file->index];
        }
        recorded.takes[failure->test->index] = !miss.targeted;
        if (miss.targeted)
            misses_add(&scoring->tally->misses, suite, miss);
    }
}

/* A failure that both leave out is one miss, of the targeted runs. */
static void note_misses(const struct scoring *scoring, const struct suite_run *targeted,
                        struct pick recorded, struct pick by_rule)
{
    const struct suite_run *run = scoring->run;
    const bool passes_recorded =
        targeted && !catches_any(recorded, run) && !was_stopped(targeted, run);
    const bool passes_rule = by_rule.takes && !catches_any(by_rule, run);

    for (size_t i = 0; i < run->failures.count; i++) {
        const struct failure *failure = &run->failures.items[i];
        const bool is_open = !by_rule.takes || !by_rule.takes[failure->test->index];

        if (targeted && judges(recorded, failure) && !recorded.takes[failure->test->index])
            misses_add(&scoring->tally->misses, scoring->suite,
                       (struct miss){ run, failure, targeted, passes_recorded, is_open });
        else if (by_rule.takes && judges(by_rule, failure) && is_open)
            misses_add(&scoring->tally->misses, scoring->suite,
                       (struct miss){ run, failure, NULL, passes_rule, is_open });
    }
}

static void add_to_curve(const struct scoring *scoring, struct pick pick,
                         const struct candidates *ranked)
{
    const struct suite_run *run = scoring->run;
    bool *has_failed = arena_array(scoring->arena, scoring->suite->files.count, sizeof(bool));
    int64_t failing_files = 0;
    int64_t needed = 0; /* tests, up to the first failing file */

    for (size_t i = 0; i < run->failures.count; i++)
        has_failed[run->failures.items[i].file->index] |= judges(pick, &run->failures.items[i]);
    for (size_t i = 0; i < ranked->count; i++) {
        needed += failing_files == 0 ? ranked->items[i].tests : 0;
        failing_files += has_failed[ranked->items[i].file->index];
    }
    for (int64_t step = 0; failing_files > 0 && step <= CURVE_STEPS; step++) {
        const double share = (double)step / CURVE_STEPS;

        scoring->tally->caught_by_ranking[step] +=
            needed * CURVE_STEPS <= step * (int64_t)run->results.count;
        scoring->tally->caught_by_chance[step] += 1 - pow(1 - share, (double)failing_files);
    }
}

static void score_ranking(const struct scoring *scoring, const struct failure_history *history,
                          const struct selection *selection)
{
    struct candidates ranked = candidates_of(scoring->arena, scoring->suite, scoring->run);
    bool *takes_file = arena_array(scoring->arena, scoring->suite->files.count, sizeof(bool));

    candidates_rank(scoring->arena, &ranked, history, &scoring->run->changed, selection);
    for (size_t i = 0; i < ranked.count; i++)
        takes_file[ranked.items[i].file->index] = ranked.items[i].is_taken;
    const struct pick pick = pick_files(scoring, takes_file, false);

    score_add(&scoring->tally->recommended, pick, scoring->run);
    add_to_curve(scoring, pick, &ranked);
}

/* Only the later runs come with a history to rank by. */
static void score_full_run(const struct scoring *scoring, const struct failure_history *history)
{
    const struct suite_run *run = scoring->run;
    const bool is_by_merges = merges_other_branches(run) && !has_untested_merge(run);
    const struct suite_runs targeted = is_by_merges
                                           ? targeted_runs_of_merges(scoring->arena, run)
                                           : targeted_runs_of(scoring->arena, scoring->suite, run);
    const bool judges_merges = is_by_merges && targeted.count > 0;
    const struct selection selection =
        selection_of(scoring->arena, &scoring->suite->files, &run->changed);
    const struct pick recorded = pick_as_recorded(scoring, &targeted);
    struct pick by_rule = { 0 };

    if (judges_merges)
        note_merged_misses(scoring, recorded);
    if (targeted.count > 0)
        score_add(&scoring->tally->recorded, recorded, run);
    else if (merges_other_branches(run) && !is_by_merges)
        scoring->tally->runs_with_untested_merges++;
    if (run->knows_changes && selection_is_configured(scoring->suite->files.rule)) {
        /* Running everything for want of a rule misses nothing, but is no credit to the rule. */
        const struct pick alone = pick_files(scoring, selection.takes, selection.full_because);

        by_rule = pick_files(scoring, selection.takes, selection.all_because);
        score_add(&scoring->tally->replay, alone, run);
        if (history)
            score_add(&scoring->tally->replay_later, alone, run);
    }
    if (!judges_merges)
        note_misses(scoring, targeted.count > 0 ? targeted.items[targeted.count - 1] : NULL,
                    recorded, by_rule);
    if (history)
        score_ranking(scoring, history, &selection);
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

void tally_add(struct analysis *analysis, struct tally *tally, const struct suite *suite)
{
    struct failure_history history = { suite };
    struct arena scratch = { 0 };
    int64_t teaching_runs = 0;

    for (size_t i = 0; i < suite->runs.count; i++)
        teaching_runs += can_teach(&suite->runs.items[i]);
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];
        const bool is_later = can_teach(run) && history.runs >= teaching_runs * 3 / 5;

        if (run->is_shown)
            count_run(tally, suite, run);
        if (run->is_shown && run->is_targeted)
            targets_observe(analysis, TARGET_TEST_TIME, duration_of(run));
        if (run->is_shown && run->is_full)
            score_full_run(&(struct scoring){ &scratch, tally, suite, run },
                           is_later ? &history : NULL);
        if (can_teach(run))
            history_add(&history, run);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}
