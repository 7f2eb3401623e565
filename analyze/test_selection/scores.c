/* Holds each selection against the full runs: what it catches, and what it runs for that. */
#include <math.h>

#include "analyze/policy/path_kinds.h"
#include "analyze/test_selection/test_selection.h"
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

/* On the same line of work, since its last full run. */
static bool leads_up_to(const struct suite *suite, const struct suite_run *targeted,
                        const struct suite_run *full)
{
    const struct suite_run *previous = full->previous;
    const bool is_own =
        is_same(targeted->branch, full->branch) || is_same(targeted->task, full->task);

    if (targeted > full || differs(targeted->branch, full->branch) ||
        differs(targeted->task, full->task))
        return false;
    /* A branch's own runs may be older than the full run of the line that it left. */
    if (previous && targeted < previous)
        return is_own && !text_equal(previous->branch, full->branch);
    return is_own || !targeted->commit || !full->commit ||
           repo_precedes(suite->repo, targeted->commit, full->commit);
}

/* With no new failure, a second full run of a commit would only count the time saved again. */
static bool is_rerun(const struct suite *suite, const struct suite_run *full)
{
    for (size_t i = 0; i < full->failures.count; i++) {
        if (full->failures.items[i].class == FAILURE_COUNTED)
            return false;
    }
    for (const struct suite_run *other = suite->runs.items; other < full; other++) {
        if (commits_are_same(other->commit, full->commit) && is_full_run_of_same_tests(other, full))
            return true;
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

/* What the merges before a full run come to. */
struct merged {
    struct suite_runs targeted; /* of those that had no full run of their own */
    bool has_other_branch;
    bool has_untested; /* which may have caused any failure, through no fault of a selection */
};

static struct merged sum_up_merges(struct arena *arena, const struct suite_run *full)
{
    struct merged merged = { 0 };

    for (size_t i = 0; i < full->merges.count; i++) {
        const struct merge *merge = &full->merges.items[i];

        merged.has_other_branch |= merge->last && !merge->last->is_on_trunk;
        if (merge->full)
            continue;
        merged.has_untested |= merge->targeted.count == 0 || merge->targeted.items[0]->lacks_tests;
        for (size_t j = 0; j < merge->targeted.count; j++)
            *ARRAY_PUSH(arena, &merged.targeted) = merge->targeted.items[j];
    }
    return merged;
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

static struct pick pick_files(const struct scoring *scoring, const bool *takes_file, bool takes_all)
{
    const struct result *results = scoring->run->results.items;
    bool *takes = arena_array(scoring->arena, scoring->suite->tests.count, sizeof(bool));

    for (size_t i = 0; i < scoring->run->results.count; i++)
        takes[results[i].test] = takes_all || takes_file[results[i].file];
    return (struct pick){ takes, .is_by_paths = !takes_all };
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

/* Also counts the time that they saved. */
static struct pick pick_as_recorded(const struct scoring *scoring,
                                    const struct suite_runs *targeted)
{
    const int64_t full_ms = scoring->run->duration_ms;
    bool *takes = arena_array(scoring->arena, scoring->suite->tests.count, sizeof(bool));

    for (size_t i = 0; i < targeted->count; i++) {
        const struct suite_run *run = targeted->items[i];

        for (size_t j = 0; j < run->results.count; j++)
            takes[run->results.items[j].test] |= run->results.items[j].status != TEST_SKIPPED;
        for (size_t j = 0; j < scoring->run->failures.count; j++) {
            const struct failure *failure = &scoring->run->failures.items[j];

            takes[failure->test->index] |=
                failure->is_new && run_has_file(run, failure->file->index);
        }
        if (full_ms > 0 && (run->results.count == 0 || run->results.items[0].duration_ms >= 0)) {
            scoring->tally->targeted_time_ms.hits += known_or(run->duration_ms, 0);
            scoring->tally->targeted_time_ms.total += full_ms;
        }
    }
    return (struct pick){ takes };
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
            miss.has_escaped |= !miss.targeted->failed_jobs;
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
    /* A targeted run that failed stopped the change, even if the full run failed elsewhere. */
    const bool was_stopped =
        targeted && targeted->failed_jobs &&
        (!targeted->commit || !run->commit || commits_are_same(targeted->commit, run->commit));
    const bool passes_recorded = !was_stopped && !catches_any(recorded, run);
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

static void score_ranking(const struct scoring *scoring, const struct selection *selection)
{
    const struct suite_run *run = scoring->run;
    const size_t files = scoring->suite->files.count;
    int64_t *sizes = arena_array(scoring->arena, files, sizeof *sizes);
    bool *takes_file = arena_array(scoring->arena, files, sizeof(bool));
    bool *has_failed = arena_array(scoring->arena, files, sizeof(bool));
    int64_t failing_files = 0;
    int64_t needed = 0; /* tests, up to the first failing file */

    for (size_t i = 0; i < run->results.count; i++)
        sizes[run->results.items[i].file]++;
    for (size_t i = 0; i < run->failures.count; i++)
        has_failed[run->failures.items[i].file->index] |=
            judges((struct pick){ .is_by_paths = true }, &run->failures.items[i]);
    const struct candidates ranked =
        ranking_of(scoring->arena, scoring->suite, sizes, &run->changed, selection);

    for (size_t i = 0; i < ranked.count; i++) {
        takes_file[ranked.items[i].file->index] = ranked.items[i].is_taken;
        needed += failing_files == 0 ? ranked.items[i].tests : 0;
        failing_files += has_failed[ranked.items[i].file->index];
    }
    score_add(&scoring->tally->recommended, pick_files(scoring, takes_file, false), run);
    for (int64_t step = 0; failing_files > 0 && step <= CURVE_STEPS; step++) {
        const double share = (double)step / CURVE_STEPS;

        scoring->tally->caught_by_ranking[step] +=
            needed * CURVE_STEPS <= step * (int64_t)run->results.count;
        scoring->tally->caught_by_chance[step] += 1 - pow(1 - share, (double)failing_files);
    }
}

/* Only the later runs come with a history to rank by. */
static void score_full_run(const struct scoring *scoring, bool is_later)
{
    const struct suite_run *run = scoring->run;
    const struct merged merged = sum_up_merges(scoring->arena, run);
    const bool is_by_merges = merged.has_other_branch && !merged.has_untested;
    const struct suite_runs targeted =
        is_by_merges ? merged.targeted : targeted_runs_of(scoring->arena, scoring->suite, run);
    const bool judges_merges = is_by_merges && targeted.count > 0;
    const struct selection selection =
        selection_of(scoring->arena, &scoring->suite->files, &run->changed);
    const struct pick recorded = pick_as_recorded(scoring, &targeted);
    struct pick by_rule = { 0 };

    if (judges_merges)
        note_merged_misses(scoring, recorded);
    if (targeted.count > 0)
        score_add(&scoring->tally->recorded, recorded, run);
    else if (merged.has_other_branch && merged.has_untested)
        scoring->tally->runs_with_untested_merges++;
    if (run->knows_changes && selection_is_configured(scoring->suite->files.rule)) {
        /* Running everything for want of a rule misses nothing, but is no credit to the rule. */
        const struct pick alone = pick_files(scoring, selection.takes, selection.full_because);

        by_rule = pick_files(scoring, selection.takes, selection.all_because);
        score_add(&scoring->tally->replay, alone, run);
        if (is_later)
            score_add(&scoring->tally->replay_later, alone, run);
    }
    if (!judges_merges)
        note_misses(scoring, targeted.count > 0 ? targeted.items[targeted.count - 1] : NULL,
                    recorded, by_rule);
    if (is_later)
        score_ranking(scoring, &selection);
}

static void count_run(struct tally *tally, const struct suite *suite, const struct suite_run *run)
{
    tally->runs++;
    tally->full_runs += run->is_full;
    tally->unscoped_runs += !run->is_full && !run->is_targeted;
    tally->runs_without_changes += run->is_full && !run->knows_changes;
    tally->unmapped.total += (int64_t)run->results.count;
    for (size_t i = 0; i < run->results.count; i++) {
        tally->unmapped.hits += !suite->files.items[run->results.items[i].file]->is_mapped;
        tally->failed_results += run->results.items[i].status == TEST_FAILED;
    }
}

void tally_add(struct analysis *analysis, struct tally *tally, struct suite *suite)
{
    struct arena scratch = { 0 };
    int64_t teaching_runs = 0;

    for (size_t i = 0; i < suite->runs.count; i++)
        teaching_runs += suite->runs.items[i].is_full && suite->runs.items[i].knows_changes;
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];
        const bool can_teach = run->is_full && run->knows_changes;

        if (run->is_shown)
            count_run(tally, suite, run);
        if (run->is_shown && run->is_targeted)
            targets_observe(analysis, TARGET_TEST_TIME, run->duration_ms);
        if (run->is_shown && run->is_full)
            score_full_run(&(struct scoring){ &scratch, tally, suite, run },
                           can_teach && suite->learnt_runs >= teaching_runs * 3 / 5);
        if (can_teach)
            ranking_learn(suite, run);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}
