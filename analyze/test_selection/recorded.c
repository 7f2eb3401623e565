#include "analyze/test_selection/recorded.h"

#include "analyze/policy/path_kinds.h"
#include "base/text.h"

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
           suite_precedes(suite, targeted->commit, full->commit);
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

static int64_t duration_of(const struct suite_run *run)
{
    int64_t duration_ms = 0;

    for (size_t i = 0; i < run->results.count; i++)
        duration_ms += larger(run->results.items[i].duration_ms, 0);
    return duration_ms;
}

struct recorded_pick pick_as_recorded(struct arena *arena, const struct suite *suite,
                                      const struct suite_run *full)
{
    const struct suite_runs targeted = targeted_runs_of(arena, suite, full);
    const int64_t full_ms = duration_of(full);
    struct recorded_pick recorded = { pick_nothing(arena, suite, full) };

    for (size_t i = 0; i < targeted.count; i++) {
        const struct suite_run *run = targeted.items[i];
        const bool is_timed =
            full_ms > 0 && (run->results.count == 0 || run->results.items[0].duration_ms >= 0);

        for (size_t j = 0; j < run->results.count; j++) {
            if (run->results.items[j].status != TEST_SKIPPED)
                recorded.pick.takes[run->results.items[j].test] = true;
        }
        recorded.time_ms.hits += is_timed ? duration_of(run) : 0;
        recorded.time_ms.total += is_timed ? full_ms : 0;
        recorded.latest = run;
    }
    return recorded;
}
