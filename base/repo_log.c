#include "base/repo_log.h"

#include "base/map.h"
#include "base/redact.h"
#include "base/text.h"
#include "base/timestamp.h"

/*
 * libgit2 before 1.7 fails at the edge of a shallow clone, where a parent is missing, and loses
 * the whole walk. Following parents ourselves makes that edge an ordinary end.
 */
struct walk {
    const struct repo *repo;
    struct arena *arena;
    struct map seen;
    ARRAY(git_oid) waiting;
};

static void enqueue(struct walk *walk, const git_oid *id)
{
    if (map_add(walk->arena, &walk->seen, git_oid_tostr_s(id)))
        *ARRAY_PUSH(walk->arena, &walk->waiting) = *id;
}

static void enqueue_revisions(struct walk *walk, const struct strings *revisions)
{
    for (size_t i = 0; i < revisions->count; i++) {
        const char *hash = repo_resolve(walk->repo, walk->arena, revisions->items[i]);
        git_oid id;

        if (hash && git_oid_fromstr(&id, hash) == 0)
            enqueue(walk, &id);
    }
}

/* From 1.7 on, libgit2 hides the parents at the edge of a shallow clone. The header keeps them. */
static size_t count_recorded_parents(const git_commit *commit)
{
    const char *line_end = strchr(git_commit_raw_header(commit), '\n');
    size_t count = 0;

    for (; text_starts_with(line_end, "\nparent "); line_end = strchr(line_end + 1, '\n'))
        count++;
    return count;
}

struct repo_commit repo_describe(struct arena *arena, git_commit *commit)
{
    const size_t parent_count = count_recorded_parents(commit);
    struct repo_commit entry = {
        .id = *git_commit_id(commit),
        .tree = *git_commit_tree_id(commit),
        .time_ms = (int64_t)git_commit_time(commit) * SECOND_MS,
        .authored_ms = (int64_t)git_commit_author(commit)->when.time * SECOND_MS,
        .is_root = parent_count == 0,
        .is_merge = parent_count > 1,
        .subject = redact(arena, arena_strdup(arena, git_commit_summary(commit))),
    };
    git_commit *parent = NULL;

    if (git_commit_parent(&parent, commit, 0) == 0)
        entry.parent_tree = *git_commit_tree_id(parent);
    git_commit_free(parent);
    return entry;
}

/* Visits all that waits and its ancestors. Without a log it only marks them as seen. */
static int drain(struct walk *walk, int64_t since_ms, struct repo_log *log, struct error *err)
{
    while (walk->waiting.count > 0) {
        const git_oid id = walk->waiting.items[--walk->waiting.count];
        git_commit *commit = NULL;
        const int status = git_commit_lookup(&commit, walk->repo->git, &id);

        if (status == GIT_ENOTFOUND)
            continue;
        if (status < 0)
            return repo_error(err, "cannot read a commit");
        if ((int64_t)git_commit_time(commit) * SECOND_MS >= since_ms) {
            if (log)
                *ARRAY_PUSH(walk->arena, log) = repo_describe(walk->arena, commit);
            for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
                enqueue(walk, git_commit_parent_id(commit, i));
        }
        git_commit_free(commit);
    }
    return 0;
}

static int newest_first(const void *a, const void *b)
{
    const struct repo_commit *left = a;
    const struct repo_commit *right = b;
    const int order = compare_integers(right->time_ms, left->time_ms);

    return order ? order : compare_integers(right->depth, left->depth);
}

int repo_log(const struct repo *repo, struct arena *arena, const struct repo_range *range,
             struct repo_log *log, struct error *err)
{
    struct walk walk = { .repo = repo, .arena = arena };

    enqueue_revisions(&walk, &range->hidden);
    if (drain(&walk, range->since_ms, NULL, err) < 0)
        return -1;
    enqueue_revisions(&walk, &range->tips);
    if (drain(&walk, range->since_ms, log, err) < 0)
        return -1;
    /* Within one second, a commit was found after its child and so is the older. */
    for (size_t i = 0; i < log->count; i++)
        log->items[i].depth = (int64_t)(log->count - i);
    ARRAY_SORT(log, newest_first);
    return 0;
}

const char *repo_head_at(const struct repo *repo, struct arena *arena, int64_t time_ms)
{
    git_commit *commit = repo_head(repo);

    if (!commit)
        return NULL;
    while ((int64_t)git_commit_time(commit) * SECOND_MS > time_ms) {
        git_commit *parent = NULL;
        const int status = git_commit_parent(&parent, commit, 0);

        git_commit_free(commit);
        if (status < 0)
            return NULL;
        commit = parent;
    }
    const char *hash = repo_hash(arena, git_commit_id(commit));

    git_commit_free(commit);
    return hash;
}
