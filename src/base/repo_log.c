#include "base/repo_log.h"

#include "base/map.h"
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
        .subject = arena_strdup(arena, git_commit_summary(commit)),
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

struct frontier {
    struct map seen;
    ARRAY(git_commit *) commits;
};

static void frontier_add(const struct repo *repo, struct arena *arena, struct frontier *frontier,
                         const git_oid *id)
{
    git_commit *commit = NULL;

    if (map_add(arena, &frontier->seen, git_oid_tostr_s(id)) &&
        git_commit_lookup(&commit, repo->git, id) == 0)
        *ARRAY_PUSH(arena, &frontier->commits) = commit;
}

static git_commit *frontier_take_newest(struct frontier *frontier)
{
    git_commit **commits = frontier->commits.items;
    size_t newest = 0;

    for (size_t i = 1; i < frontier->commits.count; i++) {
        if (git_commit_time(commits[i]) > git_commit_time(commits[newest]))
            newest = i;
    }
    git_commit *taken = commits[newest];

    commits[newest] = commits[--frontier->commits.count];
    return taken;
}

struct repo_log repo_latest(const struct repo *repo, struct arena *arena,
                            const struct repo_window *window)
{
    struct frontier frontier = { 0 };
    struct repo_log log = { 0 };
    git_oid head;

    if (git_reference_name_to_id(&head, repo->git, "HEAD") == 0)
        frontier_add(repo, arena, &frontier, &head);
    while (frontier.commits.count > 0) {
        git_commit *commit = frontier_take_newest(&frontier);
        const struct repo_commit entry = repo_describe(arena, commit);
        const bool goes_on = log.count < window->most && entry.time_ms >= window->since_ms;

        if (goes_on && !entry.is_merge && !git_oid_is_zero(&entry.parent_tree) &&
            timestamp_within(entry.time_ms, window->since_ms, window->until_ms))
            *ARRAY_PUSH(arena, &log) = entry;
        for (unsigned i = 0; goes_on && i < git_commit_parentcount(commit); i++)
            frontier_add(repo, arena, &frontier, git_commit_parent_id(commit, i));
        git_commit_free(commit);
    }
    return log;
}

const char *repo_head_at(const struct repo *repo, struct arena *arena, int64_t time_ms)
{
    git_commit *commit = NULL;
    git_oid head;

    if (git_reference_name_to_id(&head, repo->git, "HEAD") < 0 ||
        git_commit_lookup(&commit, repo->git, &head) < 0)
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
