/* What went into a branch between two full runs, and the runs that tested each change before. */
#include "analyze/policy/path_kinds.h"
#include "analyze/test_selection/test_selection.h"
#include "base/hash.h"
#include "base/text.h"

enum {
    MOST_STEPS = 500 /* between two full runs */
};

/* One commit along the first parents. */
struct step {
    const char *commit;
    const char *merged; /* its second parent, or NULL */
    const char *message;
    struct repo_changes changes;
    uint64_t patch_sum;
};

struct steps {
    ARRAY(struct step);
};

/* Each map gives the latest run. */
struct tracer {
    const struct suite *suite;
    struct map by_patch;
    struct map by_commit;
    bool *is_merged; /* by run: it was the last of a change that went in */
};

static bool read_step(const struct suite *suite, const char *hash, struct step *step)
{
    const struct repo *repo = suite->repo;
    struct arena *text = suite->text;
    git_oid before;
    const bool has_parent = repo_has_commit(repo, arena_printf(text, "%s^", hash), &before);
    git_commit *commit = has_parent ? repo_look_up(repo, hash) : NULL;

    if (!commit)
        return false;
    *step = (struct step){ hash, repo_resolve(repo, text, arena_printf(text, "%s^2", hash)),
                           arena_printf(suite->arena, "%s\n", git_commit_message(commit)) };
    const int result = repo_list_changes(repo, text, &before, git_commit_tree_id(commit),
                                         &step->changes, &(struct error){ 0 });

    git_commit_free(commit);
    step->patch_sum = repo_patch_sum(repo, &step->changes);
    return result == 0;
}

/* Newest first; none unless git has them all. A first full run has only its own commit. */
static struct steps steps_to(const struct suite *suite, const struct suite_run *full)
{
    const char *since = full->previous ? full->previous->commit : NULL;
    const char *hash = repo_resolve(suite->repo, suite->text, full->commit);
    struct steps steps = { 0 };

    while (!repo_precedes(suite->repo, hash, since) && (full->previous || steps.count == 0)) {
        if (!hash || steps.count == MOST_STEPS ||
            !read_step(suite, hash, ARRAY_PUSH(suite->arena, &steps)))
            return (struct steps){ 0 };
        hash = repo_resolve(suite->repo, suite->text, arena_printf(suite->text, "%s^", hash));
    }
    return steps;
}

/* As GitHub, GitLab and git word a merge or a squash. */
static bool names(const struct step *step, const struct suite_run *run)
{
    struct arena scratch = { 0 };
    const char *subject = arena_strndup(&scratch, step->message, strcspn(step->message, "\n"));
    const char *number = run->pull_request;
    bool is_named = false;

    if (number)
        is_named =
            text_ends_with(subject, arena_printf(&scratch, "(#%s)", number)) ||
            text_starts_with(subject, arena_printf(&scratch, "Merge pull request #%s ", number)) ||
            (strstr(step->message, "\nSee merge request ") &&
             strstr(step->message, arena_printf(&scratch, "!%s\n", number)));
    else if (run->branch && step->merged)
        is_named =
            text_starts_with(subject, arena_printf(&scratch, "Merge branch '%s'", run->branch)) ||
            (text_starts_with(subject, "Merge pull request #") &&
             text_equal(strchr(subject, '/'), arena_printf(&scratch, "/%s", run->branch)));
    arena_free(&scratch);
    return is_named;
}

/* The last run of the change that ends with the first step, or NULL. A rebase takes several. */
static const struct suite_run *find_last_run(const struct tracer *tracer, struct steps steps,
                                             const struct suite_run *full, size_t *length)
{
    const struct step *step = steps.items;
    const struct suite_run *run = NULL;
    struct arena scratch = { 0 };
    uint64_t sum = 0;

    *length = 1;
    for (size_t i = 0; !run && i < steps.count && step->changes.count > 0; i++) {
        sum += steps.items[i].patch_sum;
        run = map_get(&tracer->by_patch, hash_label(&scratch, sum));
        if (run)
            *length = i + 1;
    }
    arena_free(&scratch);
    if (!run && step->merged)
        run = map_get(&tracer->by_commit, step->merged);
    if (!run)
        run = map_get(&tracer->by_commit, step->commit);
    for (const struct suite_run *other = full; !run && other-- > tracer->suite->runs.items;) {
        /* One with a patch that did not match tested something else than what went in. */
        if (!other->is_on_trunk && names(step, other))
            return other->patch ? NULL : other;
    }
    return run;
}

/* Each push to a pull request is tested as a whole. The runs of a mere branch add up. */
static bool is_of_change(const struct suite_run *run, const struct suite_run *last)
{
    if (commits_are_same(run->commit, last->commit))
        return true;
    return !last->pull_request && !last->is_on_trunk && last->branch &&
           text_equal(run->branch, last->branch);
}

static void gather_runs(const struct tracer *tracer, struct merge *merge,
                        const struct suite_run *last)
{
    const struct suite *suite = tracer->suite;
    const size_t end = (size_t)(last - suite->runs.items);

    merge->last = last;
    for (size_t i = end + 1; i-- > 0;) {
        const struct suite_run *run = &suite->runs.items[i];

        if (!is_of_change(run, last) || (run->is_full && run->is_on_trunk))
            continue;
        if (i < end && tracer->is_merged[i])
            break;
        if (run->is_targeted)
            *ARRAY_PUSH(suite->arena, &merge->targeted) = run;
        else if (run->is_full && !merge->full && commits_are_same(run->commit, last->commit))
            merge->full = run;
    }
    tracer->is_merged[end] = true;
}

static void trace(const struct tracer *tracer, struct suite_run *full)
{
    size_t length = 0;

    for (struct steps rest = steps_to(tracer->suite, full); rest.count > 0; rest.count -= length) {
        const struct suite_run *last = find_last_run(tracer, rest, full, &length);
        struct merge merge = { rest.items->commit };
        struct map paths = { 0 };

        for (size_t i = 0; i < length; i++, rest.items++) {
            for (size_t j = 0; j < rest.items->changes.count; j++) {
                const char *path = rest.items->changes.items[j].path;

                if (map_add(tracer->suite->arena, &paths, path))
                    strings_add(tracer->suite->text, &merge.changed, path);
            }
        }
        if (last)
            gather_runs(tracer, &merge, last);
        /* A failure that the change's own full run showed was judged there. */
        if (merge.full)
            run_inherit_failures(full, merge.full, (struct suite_runs){ 0 });
        if (merge.changed.count > 0 && !paths_are_documentation(&merge.changed))
            *ARRAY_PUSH(tracer->suite->arena, &full->merges) = merge;
    }
}

static void index_run(struct tracer *tracer, struct suite_run *run)
{
    const struct suite *suite = tracer->suite;
    const char *hash = repo_resolve(suite->repo, suite->text, run->commit);

    if (!run->patch && !run->is_on_trunk)
        run->patch = repo_branch_patch(suite->repo, suite->text, &suite->trunk, hash);
    if (run->patch)
        map_put(suite->arena, &tracer->by_patch, run->patch, run);
    if (hash)
        map_put(suite->arena, &tracer->by_commit, hash, run);
}

void merges_trace(struct suite *suite)
{
    struct tracer tracer = { suite };
    bool has_targeted = false;

    tracer.is_merged = arena_array(suite->arena, suite->runs.count, sizeof(bool));
    for (size_t i = 0; suite->repo && i < suite->runs.count; i++) {
        struct suite_run *run = &suite->runs.items[i];

        if (!run->branch && !run->pull_request)
            run->is_on_trunk = repo_is_on_trunk(suite->repo, &suite->trunk, run->commit);
        has_targeted |= run->is_targeted;
        if (run->commit && (run->is_targeted || (run->is_full && !run->is_on_trunk)))
            index_run(&tracer, run);
    }
    for (size_t i = 0; has_targeted && i < suite->runs.count; i++) {
        struct suite_run *run = &suite->runs.items[i];

        if (run->is_full && run->is_on_trunk && run->commit)
            trace(&tracer, run);
    }
}

/* TEST_FAILED if its last commit failed the test, and TEST_SKIPPED if no run had it. */
static enum test_status status_before(const struct merge *merge, const struct failure *failure)
{
    for (size_t i = 0; i < merge->targeted.count; i++) {
        const struct suite_run *run = merge->targeted.items[i];
        const enum test_status status = run_status(run, failure->test);

        if (status != TEST_SKIPPED)
            return commits_are_same(run->commit, merge->last->commit) ? status : TEST_PASSED;
        if (failure->is_new && run_has_file(run, failure->file->index))
            return TEST_PASSED;
    }
    return TEST_SKIPPED;
}

struct merges merges_suspected(struct arena *arena, const struct suite_run *full,
                               const struct failure *failure)
{
    struct merges suspects = { 0 };

    /* The full runs just before may have lacked the test, as when a shard was lost. */
    for (const struct suite_run *run = full; run; run = run->previous) {
        if (run != full && (!failure->last_good_commit ||
                            commits_are_same(run->commit, failure->last_good_commit)))
            break;
        for (size_t i = 0; i < run->merges.count; i++) {
            const struct merge *merge = &run->merges.items[i];
            const enum test_status status = status_before(merge, failure);

            if (status == TEST_FAILED)
                return (struct merges){ 0 };
            if (status == TEST_SKIPPED && !merge->full && merge->targeted.count > 0)
                *ARRAY_PUSH(arena, &suspects) = *merge;
        }
    }
    return suspects;
}
