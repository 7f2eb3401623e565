/* Lines of history: which full run came before each run, and what changed since. */
#include "analyze/test_selection/suite.h"
#include "base/repo_diff.h"
#include "base/text.h"

enum {
    MOST_RUNS_TRIED = 50,
    SHORTEST_HASH = 7
};

bool commits_are_same(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    if (strlen(a) < SHORTEST_HASH || strlen(b) < SHORTEST_HASH)
        return text_equal(a, b);
    return text_starts_with(a, b) || text_starts_with(b, a);
}

static git_commit *look_up(const struct suite *suite, const char *revision)
{
    const char *hash =
        suite->repo && revision ? repo_resolve(suite->repo, suite->arena, revision) : NULL;
    git_commit *commit = NULL;
    git_oid id;

    if (hash && git_oid_fromstr(&id, hash) == 0)
        git_commit_lookup(&commit, suite->repo->git, &id);
    return commit;
}

bool suite_precedes(const struct suite *suite, const char *earlier, const char *later)
{
    git_commit *first = look_up(suite, earlier);
    git_commit *second = look_up(suite, later);
    const bool precedes = first && second &&
                          (git_oid_equal(git_commit_id(first), git_commit_id(second)) ||
                           git_graph_descendant_of(suite->repo->git, git_commit_id(second),
                                                   git_commit_id(first)) == 1);

    git_commit_free(first);
    git_commit_free(second);
    return precedes;
}

bool is_full_run_of_same_tests(const struct suite_run *other, const struct suite_run *run)
{
    for (size_t i = 0; other->is_full && i < run->results.count; i++) {
        if (run_result(other, run->results.items[i].test))
            return true;
    }
    return false;
}

static bool git_has(const struct suite *suite, const char *revision)
{
    return suite->repo && revision && repo_resolve(suite->repo, suite->arena, revision);
}

/* A branch may have been rebased, so there only a later commit is ruled out. Runs that name no
   branch may be of many. */
static bool continues(const struct suite *suite, const struct suite_run *other,
                      const struct suite_run *run)
{
    if (!git_has(suite, other->commit) || !git_has(suite, run->commit) ||
        suite_precedes(suite, other->commit, run->commit))
        return true;
    return run->branch && !suite_precedes(suite, run->commit, other->commit);
}

static const struct suite_run *previous_on_branch(const struct suite *suite, size_t index)
{
    const struct suite_run *runs = suite->runs.items;

    for (size_t i = index, tried = 0; i-- > 0 && tried < MOST_RUNS_TRIED;) {
        if (!text_equal(runs[i].branch, runs[index].branch) ||
            !is_full_run_of_same_tests(&runs[i], &runs[index]))
            continue;
        tried++;
        if (continues(suite, &runs[i], &runs[index]))
            return &runs[i];
    }
    return NULL;
}

/* A branch's first run continues the line that the branch left, where git can tell which. */
static const struct suite_run *previous_before_fork(const struct suite *suite, size_t index)
{
    const struct suite_run *runs = suite->runs.items;

    for (size_t i = index, tried = 0; suite->repo && i-- > 0 && tried < MOST_RUNS_TRIED;) {
        if (!is_full_run_of_same_tests(&runs[i], &runs[index]))
            continue;
        tried++;
        if (suite_precedes(suite, runs[i].commit, runs[index].commit))
            return &runs[i];
    }
    return NULL;
}

/* For a full run, all since the one before; else what its own commit changed. */
static void ask_git(const struct suite *suite, struct suite_run *run, struct arena *text)
{
    git_commit *tip = look_up(suite, run->commit);
    git_commit *base = run->is_full && run->previous ? look_up(suite, run->previous->commit) : NULL;
    struct repo_changes changes = { 0 };
    struct error ignored = { 0 };

    if (tip && !base)
        git_commit_parent(&base, tip, 0);
    run->knows_changes = tip && base &&
                         repo_list_changes(suite->repo, text, git_commit_tree_id(base),
                                           git_commit_tree_id(tip), &changes, &ignored) == 0;
    if (run->knows_changes)
        run->changed = repo_changed_paths(text, &changes);
    git_commit_free(tip);
    git_commit_free(base);
}

void suite_trace_lines(struct suite *suite, struct arena *text)
{
    for (size_t i = 0; i < suite->runs.count; i++) {
        struct suite_run *run = &suite->runs.items[i];

        if (run->is_full)
            run->previous = previous_on_branch(suite, i);
        if (run->is_full && !run->previous)
            run->previous = previous_before_fork(suite, i);
        if (!run->knows_changes)
            ask_git(suite, run, text);
    }
}
