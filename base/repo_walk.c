#include "base/repo_walk.h"

#include "base/map.h"
#include "base/timestamp.h"

struct node {
    git_commit *commit;
    bool is_hidden;
    int64_t sequence_ms;   /* UNKNOWN until its parents have theirs */
    struct node **parents; /* known once it has been visited */
    size_t parent_count;
};

struct nodes {
    struct node **items;
    size_t count;
    size_t capacity;
};

/* Like repo_log it follows parents itself, so that the edge of a shallow clone is just an end. */
struct walk {
    const struct repo *repo;
    struct arena arena;
    struct map by_hash;
    struct nodes all;
    struct nodes waiting;
    struct nodes listed;
    struct nodes stack;
    struct error *err;
};

static int64_t time_of(const struct node *node)
{
    return (int64_t)git_commit_time(node->commit) * SECOND_MS;
}

/* Also hides the ancestors that were reached before it was known to be hidden. */
static void hide(struct walk *walk, struct node *start)
{
    *ARRAY_PUSH(&walk->arena, &walk->stack) = start;
    while (walk->stack.count > 0) {
        struct node *node = walk->stack.items[--walk->stack.count];

        for (size_t i = 0; !node->is_hidden && i < node->parent_count; i++)
            *ARRAY_PUSH(&walk->arena, &walk->stack) = node->parents[i];
        node->is_hidden = true;
    }
}

/* *node is NULL if the repository lacks the commit. */
static int reach(struct walk *walk, const git_oid *id, bool is_hidden, struct node **node)
{
    *node = map_get(&walk->by_hash, git_oid_tostr_s(id));
    if (!*node) {
        git_commit *commit = NULL;
        const int status = git_commit_lookup(&commit, walk->repo->git, id);

        if (status < 0)
            return status == GIT_ENOTFOUND ? 0 : repo_error(walk->err, "cannot read a commit");
        *node = arena_alloc(&walk->arena, sizeof **node);
        **node = (struct node){ .commit = commit, .sequence_ms = UNKNOWN };
        map_put(&walk->arena, &walk->by_hash, repo_hash(&walk->arena, id), *node);
        *ARRAY_PUSH(&walk->arena, &walk->all) = *node;
        *ARRAY_PUSH(&walk->arena, &walk->waiting) = *node;
    }
    if (is_hidden)
        hide(walk, *node);
    return 0;
}

static int start_at(struct walk *walk, const char *hash, bool is_hidden)
{
    struct node *node = NULL;
    git_oid id;

    return git_oid_fromstr(&id, hash) == 0 ? reach(walk, &id, is_hidden, &node) : 0;
}

/* NULL once all that waits is hidden, and too old to hide any that was listed. */
static struct node *take_newest(struct walk *walk, int64_t oldest_listed_ms)
{
    struct node **waiting = walk->waiting.items;
    size_t newest = 0;
    bool goes_on = false;

    for (size_t i = 0; i < walk->waiting.count; i++) {
        goes_on = goes_on || !waiting[i]->is_hidden || time_of(waiting[i]) >= oldest_listed_ms;
        if (time_of(waiting[i]) > time_of(waiting[newest]))
            newest = i;
    }
    if (!goes_on)
        return NULL;
    struct node *taken = waiting[newest];

    waiting[newest] = waiting[--walk->waiting.count];
    return taken;
}

static int reach_parents(struct walk *walk, struct node *node)
{
    const unsigned count = git_commit_parentcount(node->commit);

    node->parents = arena_array(&walk->arena, count, sizeof(struct node *));
    for (unsigned i = 0; i < count; i++) {
        struct node *parent = NULL;

        if (reach(walk, git_commit_parent_id(node->commit, i), node->is_hidden, &parent) < 0)
            return -1;
        if (parent)
            node->parents[node->parent_count++] = parent;
    }
    return 0;
}

static int visit_all(struct walk *walk, size_t most)
{
    int64_t oldest_listed_ms = INT64_MAX;

    while (walk->listed.count < most) {
        struct node *node = take_newest(walk, oldest_listed_ms);

        if (!node)
            break;
        if (reach_parents(walk, node) < 0)
            return -1;
        if (!node->is_hidden) {
            *ARRAY_PUSH(&walk->arena, &walk->listed) = node;
            oldest_listed_ms = smaller_known(oldest_listed_ms, time_of(node));
        }
    }
    return 0;
}

static int64_t sequence_of(struct walk *walk, struct node *start)
{
    *ARRAY_PUSH(&walk->arena, &walk->stack) = start;
    while (walk->stack.count > 0) {
        const size_t height = walk->stack.count;
        struct node *node = walk->stack.items[height - 1];
        int64_t sequence_ms = time_of(node);

        for (size_t i = 0; i < node->parent_count; i++) {
            if (is_known(node->parents[i]->sequence_ms))
                sequence_ms = larger(sequence_ms, node->parents[i]->sequence_ms + 1);
            else
                *ARRAY_PUSH(&walk->arena, &walk->stack) = node->parents[i];
        }
        if (walk->stack.count == height) {
            node->sequence_ms = sequence_ms;
            walk->stack.count--;
        }
    }
    return start->sequence_ms;
}

static int latest_first(const void *a, const void *b)
{
    const struct repo_commit *left = a;
    const struct repo_commit *right = b;
    const int order = compare_integers(right->sequence_ms, left->sequence_ms);

    return order ? order : git_oid_cmp(&left->id, &right->id);
}

static void list(struct walk *walk, struct arena *arena, struct repo_log *log)
{
    for (size_t i = 0; i < walk->listed.count; i++) {
        struct node *node = walk->listed.items[i];

        if (node->is_hidden)
            continue;
        struct repo_commit *entry = ARRAY_PUSH(arena, log);

        *entry = repo_describe(arena, node->commit);
        entry->sequence_ms = sequence_of(walk, node);
    }
    ARRAY_SORT(log, latest_first);
}

static void finish(struct walk *walk)
{
    for (size_t i = 0; i < walk->all.count; i++)
        git_commit_free(walk->all.items[i]->commit);
    arena_free(&walk->arena);
}

int repo_walk(const struct repo *repo, struct arena *arena, const struct strings *tips,
              const struct strings *hidden, size_t most, struct repo_log *log, struct error *err)
{
    struct walk walk = { .repo = repo, .err = err };
    int result = 0;

    for (size_t i = 0; result == 0 && i < tips->count; i++)
        result = start_at(&walk, tips->items[i], false);
    for (size_t i = 0; result == 0 && i < hidden->count; i++)
        result = start_at(&walk, hidden->items[i], true);
    if (result == 0)
        result = visit_all(&walk, most);
    if (result == 0)
        list(&walk, arena, log);
    finish(&walk);
    return result;
}

struct repo_log repo_latest(const struct repo *repo, struct arena *arena,
                            const struct repo_window *window)
{
    struct error ignored; /* a commit that cannot be read only ends its line */
    struct walk walk = { .repo = repo, .err = &ignored };
    const char *head = repo_resolve(repo, arena, "HEAD");
    struct repo_log log = { 0 };

    if (head)
        start_at(&walk, head, false);
    while (log.count < window->most) {
        struct node *node = take_newest(&walk, INT64_MAX);

        if (!node || time_of(node) < window->since_ms)
            break;
        const struct repo_commit entry = repo_describe(arena, node->commit);

        if (!entry.is_merge && !git_oid_is_zero(&entry.parent_tree) &&
            timestamp_within(entry.time_ms, window->since_ms, window->until_ms))
            *ARRAY_PUSH(arena, &log) = entry;
        reach_parents(&walk, node);
    }
    finish(&walk);
    return log;
}
