/*
 * libgit2 before 1.7 fails at the edge of a shallow clone, where a parent is missing, and loses
 * the whole walk. Following parents ourselves makes that edge an ordinary end.
 */
#include "base/map.h"
#include "base/redact.h"
#include "base/repo.h"
#include "base/text.h"
#include "base/timestamp.h"

struct node {
    git_commit *commit; /* until it is visited */
    int64_t time_ms;
    bool is_hidden;
    int64_t sequence_ms;   /* UNKNOWN until its parents have theirs */
    struct node **parents; /* known once it has been visited */
    size_t parent_count;
};

struct walk {
    const struct repo *repo;
    struct repo_window window;
    bool wants_one_parent; /* and the window's end; else it lists every commit */
    int64_t horizon_ms;    /* hidden commits are followed back to here */
    struct error *err;
    struct arena arena;
    struct map by_hash;
    ARRAY(struct node *) waiting; /* a heap, with the newest on top */
    ARRAY(struct node *) stack;
};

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

static void enqueue(struct walk *walk, struct node *node)
{
    size_t place = walk->waiting.count;

    *ARRAY_PUSH(&walk->arena, &walk->waiting) = node;
    struct node **heap = walk->waiting.items;

    for (; place > 0 && heap[(place - 1) / 2]->time_ms < node->time_ms; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = node;
}

static struct node *take_newest(struct walk *walk)
{
    struct node **heap = walk->waiting.items;
    struct node *newest = heap[0];
    struct node *last = heap[--walk->waiting.count];
    size_t place = 0;

    for (size_t child = 1; child < walk->waiting.count; place = child, child = 2 * place + 1) {
        /* One past the end lies `last`, which ends the descent. */
        child += heap[child + 1]->time_ms > heap[child]->time_ms;
        if (heap[child]->time_ms <= last->time_ms)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return newest;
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
        **node =
            (struct node){ commit, git_commit_time(commit) * SECOND_MS, .sequence_ms = UNKNOWN };
        map_put(&walk->arena, &walk->by_hash, repo_hash(&walk->arena, id), *node);
        enqueue(walk, *node);
    }
    if (is_hidden)
        hide(walk, *node);
    return 0;
}

static int start_at(struct walk *walk, const struct strings *hashes, bool is_hidden)
{
    struct node *node = NULL;
    git_oid id;

    for (size_t i = 0; i < hashes->count; i++) {
        if (git_oid_fromstr(&id, hashes->items[i]) == 0 && reach(walk, &id, is_hidden, &node) < 0)
            return -1;
    }
    return 0;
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

/* False once all that waits is too old, or hidden and too old to hide any that was listed. */
static bool goes_on(const struct walk *walk)
{
    for (size_t i = 0; i < walk->waiting.count; i++) {
        const struct node *node = walk->waiting.items[i];

        if (!node->is_hidden || node->time_ms >= walk->horizon_ms)
            return walk->waiting.items[0]->time_ms >= walk->window.since_ms;
    }
    return false;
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

static struct repo_commit describe(struct arena *arena, git_commit *commit)
{
    const size_t parent_count = count_recorded_parents(commit);
    struct repo_commit entry = {
        .id = *git_commit_id(commit),
        .tree = *git_commit_tree_id(commit),
        .time_ms = git_commit_time(commit) * SECOND_MS,
        .authored_ms = git_commit_author(commit)->when.time * SECOND_MS,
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

static int visit_newest(struct walk *walk, struct arena *arena, struct repo_log *log)
{
    struct node *node = take_newest(walk);
    const int result = reach_parents(walk, node);

    if (!node->is_hidden) {
        const struct repo_commit entry = describe(arena, node->commit);
        const bool has_one_parent = !entry.is_merge && !git_oid_is_zero(&entry.parent_tree);

        if (!walk->wants_one_parent ||
            (has_one_parent && timestamp_within(entry.time_ms, UNKNOWN, walk->window.until_ms)))
            *ARRAY_PUSH(arena, log) = entry;
        if (node->time_ms < walk->horizon_ms)
            walk->horizon_ms = node->time_ms;
    }
    git_commit_free(node->commit);
    return result;
}

static int64_t sequence_of(struct walk *walk, struct node *start)
{
    *ARRAY_PUSH(&walk->arena, &walk->stack) = start;
    while (walk->stack.count > 0) {
        const size_t height = walk->stack.count;
        struct node *node = walk->stack.items[height - 1];
        int64_t sequence_ms = node->time_ms;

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

/* Adds to the log. */
static int run(struct walk *walk, struct arena *arena, const struct strings *tips,
               const struct strings *hidden, struct repo_log *log)
{
    int result = start_at(walk, tips, false) < 0 ? -1 : start_at(walk, hidden, true);
    struct repo_log visited = { 0 };

    while (result == 0 && visited.count < walk->window.most && goes_on(walk))
        result = visit_newest(walk, arena, &visited);
    for (size_t i = 0; i < visited.count; i++) {
        struct node *node = map_get(&walk->by_hash, git_oid_tostr_s(&visited.items[i].id));

        visited.items[i].sequence_ms = sequence_of(walk, node);
        if (!node->is_hidden)
            *ARRAY_PUSH(arena, log) = visited.items[i];
    }
    ARRAY_SORT(log, latest_first);
    for (size_t i = 0; i < walk->waiting.count; i++)
        git_commit_free(walk->waiting.items[i]->commit);
    arena_free(&walk->arena);
    return result;
}

int repo_log(const struct repo *repo, struct arena *arena, const struct repo_range *range,
             struct repo_log *log, struct error *err)
{
    struct walk walk = { repo, { range->since_ms, .most = SIZE_MAX }, false, UNKNOWN, err };
    const struct strings tips = repo_resolve_all(repo, arena, &range->tips);
    const struct strings hidden = repo_resolve_all(repo, arena, &range->hidden);

    return run(&walk, arena, &tips, &hidden, log);
}

int repo_walk(const struct repo *repo, struct arena *arena, const struct strings *tips,
              const struct strings *hidden, size_t most, struct repo_log *log, struct error *err)
{
    struct walk walk = { repo, { UNKNOWN, .most = most }, false, INT64_MAX, err };

    return run(&walk, arena, tips, hidden, log);
}

struct repo_log repo_latest(const struct repo *repo, struct arena *arena,
                            const struct repo_window *window)
{
    struct error ignored; /* a commit that cannot be read only ends the list */
    struct walk walk = { repo, *window, true, INT64_MAX, &ignored };
    const char *head = repo_resolve(repo, arena, "HEAD");
    struct repo_log log = { 0 };

    run(&walk, arena, &(struct strings){ &head, head != NULL }, &(struct strings){ 0 }, &log);
    return log;
}
