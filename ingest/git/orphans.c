#include "ingest/git/orphans.h"

#include "base/hash.h"
#include "base/member.h"
#include "base/repo.h"
#include "base/text.h"
#include "schema/revival.h"

/* A gate knows commits by their hash alone. Only those that were read from git have `is_root`. */
static const char stored_sql[] = "SELECT id, time_ms || ' ' || subject, time_ms || nullif(files, "
                                 "'[]'), observed_ms FROM \"commit\""
                                 " WHERE project = :project AND is_root IS NOT NULL";

struct stored_commit {
    const char *hash;
    /* The author date with the subject, and with the files. A rewrite keeps one. May be NULL. */
    const char *likenesses[2];
    int64_t committed_ms;
};

struct census {
    const struct repo *repo;
    struct arena *arena;
    struct map reachable;
    int64_t edge_ms;   /* of the newest commit whose parent is missing; UNKNOWN if none is */
    struct map copies; /* by likeness: when the latest reachable one was committed */
    ARRAY(struct stored_commit) unreachable;
};

/* Leaves out what is no commit, or no longer there. */
static struct strings resolve_all(const struct repo *repo, const struct strings *hashes,
                                  struct arena *arena)
{
    struct strings commits = { 0 };

    for (size_t i = 0; i < hashes->count; i++) {
        const char *commit = repo_resolve(repo, arena, hashes->items[i]);

        if (commit)
            strings_add(arena, &commits, commit);
    }
    return commits;
}

static struct strings without(const struct strings *all, const struct strings *unwanted,
                              struct arena *arena)
{
    struct map seen = { 0 };
    struct strings rest = { 0 };

    for (size_t i = 0; i < unwanted->count; i++)
        map_add(arena, &seen, unwanted->items[i]);
    for (size_t i = 0; i < all->count; i++) {
        if (map_add(arena, &seen, all->items[i]))
            strings_add(arena, &rest, all->items[i]);
    }
    return rest;
}

static bool only_moved_forward(const struct branch *head, const struct strings *before,
                               const struct strings *now, struct arena *arena)
{
    const struct repo *repo = head->origin->repo;
    const struct strings left = without(before, now, arena);
    const struct strings reached = without(now, before, arena);
    const struct strings tips = resolve_all(repo, &left, arena);
    struct strings hidden = resolve_all(repo, &reached, arena);
    struct repo_log lost = { 0 };
    struct error ignored;

    strings_add(arena, &hidden, head->tip);
    return tips.count == left.count &&
           repo_walk(repo, arena, &tips, &hidden, SIZE_MAX, &lost, &ignored) == 0 &&
           lost.count == 0;
}

static int find_reachable(struct census *census, const struct strings *tips, struct error *err)
{
    const struct repo_range range = { *tips, .since_ms = UNKNOWN };
    struct repo_log log = { 0 };

    if (repo_log(census->repo, census->arena, &range, &log, err) < 0)
        return -1;
    for (size_t i = 0; i < log.count; i++) {
        const struct repo_commit *commit = &log.items[i];
        const bool may_lack_parent =
            git_oid_is_zero(&commit->parent_tree) ||
            (commit->is_merge && git_repository_is_shallow(census->repo->git));

        map_add(census->arena, &census->reachable, git_oid_tostr_s(&commit->id));
        if (may_lack_parent && !commit->is_root)
            census->edge_ms = larger(census->edge_ms, commit->time_ms);
    }
    return 0;
}

static void note_copy(struct census *census, const struct stored_commit *commit)
{
    for (size_t i = 0; i < COUNT_OF(commit->likenesses); i++) {
        if (!commit->likenesses[i])
            continue;
        int64_t *latest_ms = map_counter(census->arena, &census->copies, commit->likenesses[i]);

        *latest_ms = larger(*latest_ms, commit->committed_ms);
    }
}

static int sort_stored(struct census *census, const struct branch *head, struct error *err)
{
    struct arena *arena = census->arena;
    struct query query = branch_query(head, stored_sql);

    while (query_next(&query)) {
        struct stored_commit commit = { .hash = query_take_text(&query, arena) };

        for (size_t i = 0; i < COUNT_OF(commit.likenesses); i++)
            commit.likenesses[i] = query_take_text(&query, arena);
        commit.committed_ms = query_take_integer(&query);
        if (map_get(&census->reachable, commit.hash))
            note_copy(census, &commit);
        else
            *ARRAY_PUSH(arena, &census->unreachable) = commit;
    }
    return query_close(&query, err);
}

/*
 * One that this clone lacks may be another machine's, and an old one may lie beyond a shallow
 * edge. Only a later copy shows that such a commit was rewritten.
 */
static bool is_orphan(const struct census *census, const struct stored_commit *commit)
{
    int64_t copy_ms = UNKNOWN;

    for (size_t i = 0; i < COUNT_OF(commit->likenesses); i++) {
        const int64_t *latest_ms = map_get(&census->copies, text_or(commit->likenesses[i], ""));

        copy_ms = larger(copy_ms, latest_ms ? *latest_ms : UNKNOWN);
    }
    if (commit->committed_ms <= census->edge_ms)
        return copy_ms > commit->committed_ms;
    return repo_resolve(census->repo, census->arena, commit->hash) ||
           copy_ms >= commit->committed_ms;
}

static int drop_unreachable(const struct branch *head, const struct strings *tips,
                            struct arena *arena, struct error *err)
{
    struct census census = { head->origin->repo, arena, .edge_ms = UNKNOWN };
    struct fact heir = fact_new("commit", head->tip);
    struct strings orphans = { 0 };

    if (find_reachable(&census, tips, err) < 0 || sort_stored(&census, head, err) < 0)
        return -1;
    for (size_t i = 0; i < census.unreachable.count; i++) {
        if (is_orphan(&census, &census.unreachable.items[i]))
            strings_add(arena, &orphans, census.unreachable.items[i].hash);
    }
    if (orphans.count == 0)
        return 0;
    fact_set_list(&heir, "replaces", arena, value_from_texts(&orphans));
    branch_put(head, &heir);
    return 1;
}

int orphans_drop(const struct branch *head, struct arena *arena, struct error *err)
{
    struct strings tips = { 0 };
    struct stretch stretch;
    int dropped = 0;

    strings_add(arena, &tips, head->tip);
    if (repo_tips(head->origin->repo, arena, &tips, err) < 0)
        return -1;
    /* One mark holds all the tips. */
    const struct branch all = { head->reading, head->origin, "*",
                                .tip = strings_join(arena, &tips, " ") };

    if (stretch_open(&stretch, &all, hash_text(0, "tips"), arena, err) < 0)
        return -1;
    const struct strings before = text_split(arena, text_or(stretch.shared_mark, ""), ' ');

    if (!stretch.shared_mark || !only_moved_forward(head, &before, &tips, arena))
        dropped = drop_unreachable(head, &tips, arena, err);
    stretch.mark = stretch.shared_mark;
    return dropped < 0 || stretch_finish(&stretch, &all, err) < 0 ? -1 : dropped;
}

int orphans_revive(const struct branch *branch, const struct repo_log *log, struct arena *arena,
                   struct error *err)
{
    struct writer *writer = branch->reading->writer;
    struct map orphans = { 0 };

    if (log->count == 0)
        return 0;
    struct query query = branch_query(branch, ORPHANS_SQL);

    while (query_next(&query))
        map_add(arena, &orphans, query_peek_text(&query));
    if (query_close(&query, err) < 0)
        return -1;
    for (size_t i = 0; i < log->count; i++) {
        const char *hash = repo_hash(arena, &log->items[i].id);

        if (map_get(&orphans, hash) &&
            revival_allow(writer->db, "commit", branch->origin->project, hash, err) < 0)
            return writer_fail(writer, err);
    }
    return 0;
}
