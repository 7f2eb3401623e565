#include "base/hash.h"
#include "ingest/git/search.h"

/*
 * Each stored commit that is not reachable, with when its latest reachable copy was committed. A
 * rewrite keeps the author date, and the subject or the files. A gate knows commits by their hash
 * alone: only those that were read from git have `is_root`.
 */
static const char unreachable_sql[] =
    "WITH stored AS MATERIALIZED (SELECT id, time_ms, subject, nullif(files, '[]') AS files,"
    "  observed_ms, id IN (SELECT value FROM json_each(:reachable)) AS is_reachable"
    "  FROM \"commit\" WHERE project = :project AND is_root IS NOT NULL)"
    " SELECT gone.id, gone.observed_ms, max(copy.observed_ms) FROM stored AS gone"
    " LEFT JOIN stored AS copy ON copy.is_reachable AND copy.time_ms = gone.time_ms"
    "  AND (copy.subject = gone.subject OR copy.files = gone.files)"
    " WHERE NOT gone.is_reachable GROUP BY gone.id";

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

static bool only_moved_forward(const struct search *search, const struct strings *before,
                               const struct strings *now)
{
    struct arena *arena = search->arena;
    const struct strings left = without(before, now, arena);
    const struct strings reached = without(now, before, arena);
    const struct strings tips = repo_resolve_all(search->repo, arena, &left);
    struct strings hidden = repo_resolve_all(search->repo, arena, &reached);
    struct repo_log lost = { 0 };
    struct error ignored;

    strings_add(arena, &hidden, search->head.tip);
    return tips.count == left.count &&
           repo_walk(search->repo, arena, &tips, &hidden, SIZE_MAX, &lost, &ignored) == 0 &&
           lost.count == 0;
}

/* Gives the time of the newest one whose parent is missing; UNKNOWN if none is. */
static int64_t find_reachable(struct search *search, const struct strings *tips,
                              struct strings *reachable)
{
    const struct repo_range range = { *tips, .since_ms = UNKNOWN };
    const bool is_shallow = git_repository_is_shallow(search->repo->git);
    struct repo_log log = { 0 };
    int64_t edge_ms = UNKNOWN;

    repo_log(search->repo, search->arena, &range, &log, &search->err);
    for (size_t i = 0; i < log.count; i++) {
        const struct repo_commit *commit = &log.items[i];
        const bool may_lack_parent =
            git_oid_is_zero(&commit->parent_tree) || (commit->is_merge && is_shallow);

        strings_add(search->arena, reachable, repo_hash(search->arena, &commit->id));
        if (may_lack_parent && !commit->is_root)
            edge_ms = larger(edge_ms, commit->time_ms);
    }
    return edge_ms;
}

static struct strings find_orphans(struct search *search, const struct strings *tips)
{
    struct strings reachable = { 0 };
    struct strings orphans = { 0 };
    const int64_t edge_ms = find_reachable(search, tips, &reachable);
    struct query query = search_query(search, unreachable_sql);

    search_bind_list(search, &query, ":reachable", &reachable);
    while (query_next(&query)) {
        const char *hash = query_take_text(&query, search->arena);
        const int64_t committed_ms = query_take_integer(&query);
        const int64_t copy_ms = query_take_integer(&query);

        /*
         * One that this clone lacks may be another machine's, and an old one may lie beyond a
         * shallow edge. Only a later copy shows that such a commit was rewritten.
         */
        if (copy_ms > committed_ms ||
            (committed_ms > edge_ms &&
             (copy_ms == committed_ms || repo_has_commit(search->repo, hash, NULL))))
            strings_add(search->arena, &orphans, hash);
    }
    query_close(&query, &search->err);
    return orphans;
}

void orphans_drop(struct search *search)
{
    struct arena *arena = search->arena;
    struct ref_mark mark = mark_load(search, "*", hash_text(0, "tips"));
    /* One mark holds all the tips. */
    const struct strings before = text_split(arena, text_or(mark.shared_tip, ""), ' ');
    struct strings tips = { 0 };
    struct strings orphans = { 0 };

    strings_add(arena, &tips, search->head.tip);
    if (!search_goes_on(search) || repo_tips(search->repo, arena, &tips, &search->err) < 0)
        return;
    if (!mark.shared_tip || !only_moved_forward(search, &before, &tips))
        orphans = find_orphans(search, &tips);
    if (orphans.count > 0) {
        struct fact heir = fact_new("commit", search->head.tip);

        fact_set_list(&heir, "replaces", arena, value_from_texts(&orphans));
        search_add(search, &heir);
        search_store(search);
        working_copy_settle_orphans(search);
    }
    mark.tip = mark.shared_tip;
    mark_move(search, &mark, strings_join(arena, &tips, " "));
}

void orphans_revive(struct search *search, const struct repo_log *log)
{
    struct map orphans = { 0 };

    if (log->count == 0)
        return;
    struct query query = search_query(search, ORPHANS_SQL);

    while (query_next(&query))
        map_add(search->arena, &orphans, query_peek_text(&query));
    query_close(&query, &search->err);
    for (size_t i = 0; i < log->count; i++) {
        if (map_get(&orphans, git_oid_tostr_s(&log->items[i].id)))
            search_revive(search, "commit", repo_hash(search->arena, &log->items[i].id));
    }
}
