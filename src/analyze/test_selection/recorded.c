#include "analyze/test_selection/recorded.h"

#include "analyze/rules/selection.h"
#include "base/text.h"

struct runs {
    const struct suite_run **items;
    size_t count;
    size_t capacity;
};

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
    const bool is_since =
        !previous || targeted > previous || !text_equal(previous->branch, full->branch);

    if (targeted > full || !is_since || differs(targeted->branch, full->branch) ||
        differs(targeted->task, full->task))
        return false;
    return is_same(targeted->branch, full->branch) || is_same(targeted->task, full->task) ||
           !differs(targeted->commit, full->commit) ||
           suite_precedes(suite, targeted->commit, full->commit);
}

/* A failure may come from a part of the change that no targeted run was made for. */
static bool cover_the_change(struct arena *arena, const struct runs *targeted,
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

static struct runs targeted_runs_of(struct arena *arena, const struct suite *suite,
                                    const struct suite_run *full)
{
    struct runs targeted = { 0 };
    bool has_same_commit = false;

    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];
        const bool is_same_commit = is_same(run->commit, full->commit);

        if (run->is_targeted && (is_same_commit || leads_up_to(suite, run, full))) {
            *ARRAY_PUSH(arena, &targeted) = run;
            has_same_commit = has_same_commit || is_same_commit;
        }
    }
    return has_same_commit || cover_the_change(arena, &targeted, full) ? targeted
                                                                       : (struct runs){ 0 };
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
    const struct runs targeted = targeted_runs_of(arena, suite, full);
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
