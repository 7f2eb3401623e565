#include "analyze/context/instructions/history.h"

#include "base/redact.h"
#include "base/text.h"
#include "base/timestamp.h"

struct walk {
    const struct analysis *analysis;
    struct instructions *instructions;
    struct snapshot_source source;
    struct snapshot current;
    struct arena current_arena;
};

static int64_t time_of(const git_commit *commit)
{
    return (int64_t)git_commit_time(commit) * SECOND_MS;
}

/* NULL at the root and at the edge of a shallow clone. */
static git_commit *parent_of(const git_commit *commit)
{
    git_commit *parent = NULL;

    return git_commit_parent(&parent, commit, 0) == 0 ? parent : NULL;
}

static git_commit *last_commit(const struct analysis *analysis)
{
    const int64_t until_ms = analysis->settings->until_ms;
    git_commit *commit = repo_head(analysis->repo);

    while (commit && is_known(until_ms) && time_of(commit) >= until_ms) {
        git_commit *parent = parent_of(commit);

        git_commit_free(commit);
        commit = parent;
    }
    return commit;
}

/* Makes the commit's snapshot the current one. Most commits leave it as it is. */
static bool move_to(struct walk *walk, const git_commit *commit)
{
    git_tree *tree = NULL;

    if (git_commit_tree(&tree, commit) < 0)
        return false;
    if (!lookup_holds_for(&walk->current.seen, tree)) {
        arena_reset(&walk->current_arena);
        walk->current = snapshot_take(&walk->source, &walk->current_arena, tree);
    }
    git_tree_free(tree);
    return !walk->current.has_failed;
}

/* `before` is NULL if it is not known. A move or an edit that changes no size is left out. */
static void add_version(struct walk *walk, git_commit *commit, const int64_t *gauges,
                        const int64_t *before)
{
    struct arena *arena = walk->analysis->arena;

    if (before && memcmp(before, gauges, GAUGE_COUNT * sizeof *gauges) == 0)
        return;
    struct instruction_version *version = ARRAY_PUSH(arena, &walk->instructions->versions);

    version->commit = repo_hash(arena, git_commit_id(commit));
    version->subject = redact(arena, arena_strdup(arena, git_commit_summary(commit)));
    version->time_ms = larger(time_of(commit), walk->analysis->settings->since_ms);
    for (enum gauge gauge = GAUGE_MAIN_LINES; gauge < GAUGE_COUNT; gauge++) {
        version->gauges[gauge] = gauges[gauge];
        version->growth[gauge] = before ? gauges[gauge] - before[gauge] : UNKNOWN;
    }
}

/* Records what the commit changed, and gives its parent if the walk goes on. */
static git_commit *step_back(struct walk *walk, git_commit *commit)
{
    static const int64_t nothing[GAUGE_COUNT];
    const struct snapshot after = walk->current;
    const bool is_covered = time_of(commit) >= walk->analysis->settings->since_ms;
    git_commit *parent = is_covered ? parent_of(commit) : NULL;

    if (parent && move_to(walk, parent)) {
        add_version(walk, commit, after.gauges, walk->current.gauges);
        return parent;
    }
    const bool is_root = is_covered && git_commit_parentcount(commit) == 0 &&
                         git_repository_is_shallow(walk->source.git) != 1;

    add_version(walk, commit, after.gauges, is_root ? nothing : NULL);
    git_commit_free(parent);
    return NULL;
}

/* NULL without a repository, or if another project was asked for. */
static const char *project_of_repo(const struct analysis *analysis)
{
    const struct repo *repo = analysis->repo;

    if (!repo)
        return NULL;
    if (analysis->project && !analysis->settings->is_repo_named && analysis->projects.count > 1 &&
        !text_equal(analysis->project, repo->name))
        return NULL;
    return text_or(analysis->settings->project, repo->name);
}

static void take_latest(struct walk *walk, const git_commit *commit)
{
    git_tree *tree = NULL;

    if (git_commit_tree(&tree, commit) == 0)
        walk->current = snapshot_take(&walk->source, walk->analysis->arena, tree);
    git_tree_free(tree);
    if (!walk->current.has_failed)
        walk->instructions->latest = walk->current;
    walk->instructions->latest_ms = time_of(commit);
}

struct instructions instructions_load(const struct analysis *analysis)
{
    struct instructions instructions = { .project = project_of_repo(analysis) };
    git_commit *commit = instructions.project ? last_commit(analysis) : NULL;

    if (!commit)
        return instructions;
    struct walk walk = {
        .analysis = analysis,
        .instructions = &instructions,
        .source = { analysis->repo->git, &analysis->settings->context.folders, analysis->arena },
    };

    take_latest(&walk, commit);
    while (commit) {
        git_commit *parent = instructions.latest.files.count ? step_back(&walk, commit) : NULL;

        git_commit_free(commit);
        commit = parent;
    }
    arena_free(&walk.current_arena);
    return instructions;
}
