#include "schema/repositories.h"

#include "base/file.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"
#include "schema/store.h"

#define HOLDS_DATABASE "."

static const char load_sql[] =
    "SELECT place, name, origin, root, former_name FROM repositories ORDER BY place";

/* The folders that named a project, going by the files that were read in them. */
static const char unrecorded_sql[] =
    "SELECT DISTINCT substr(path, 1, length(path) - length(label) - 1) FROM files"
    " WHERE substr(path, -length(label) - length(project) - 2) = '/' || project || '/' || label";

static const char save_sql[] =
    "REPLACE INTO repositories VALUES (:place, :name, :origin, :root, :former)";

static const char renamed_sql[] =
    "SELECT id, project FROM former_name"
    " WHERE id != project AND id NOT IN (SELECT name FROM repositories)"
    " ORDER BY observed_ms DESC, id, project";

int repositories_load(sqlite3 *db, struct repositories *repositories, struct error *err)
{
    struct arena *arena = repositories->arena;
    struct query query = query_open(db, load_sql);

    repositories->db_path = sqlite3_db_filename(db, "main");
    while (query_next(&query)) {
        struct repository *repository = arena_alloc(arena, sizeof *repository);

        repository->place = query_take_text(&query, arena);
        repository->name = query_take_text(&query, arena);
        repository->origin = query_take_text(&query, arena);
        repository->root = query_take_text(&query, arena);
        repository->former_name = query_take_text(&query, arena);
        *ARRAY_PUSH(arena, &repositories->known) = repository;
    }
    if (query_close(&query, err) < 0)
        return -1;
    if (repositories->known.count > 0)
        return 0;
    if (sql_texts(db, unrecorded_sql, arena, &repositories->unrecorded_tops, err) < 0)
        return -1;
    return sql_integer(db, "SELECT EXISTS (SELECT 1 FROM names)",
                       &repositories->has_unrecorded_facts, err);
}

static bool has_root_of(struct arena *arena, const struct repo *repo,
                        const struct repository *known)
{
    return repo && known->root && repo_resolve(repo, arena, known->root);
}

static bool has_same_origin(const struct repository *a, const struct repository *b)
{
    return a->origin && text_equal(a->origin, b->origin);
}

/* One place may hold another repository by now, as on a CI runner. */
static bool is_still_there(const struct repository *known, const struct repository *seen)
{
    if (has_same_origin(known, seen) || text_equal(known->name, seen->name))
        return true;
    return !known->root &&
           (!known->origin || !seen->origin || text_equal(seen->place, HOLDS_DATABASE));
}

static const struct repository *recognise(struct repositories *all, const struct repo *repo,
                                          const struct repository *seen)
{
    const struct repository *elsewhere = NULL;

    for (size_t i = 0; i < all->known.count; i++) {
        const struct repository *known = all->known.items[i];
        const bool has_root = has_root_of(all->arena, repo, known);
        /* A fork has the same root, and is told by its origin. */
        const bool is_copy = has_root && (!known->origin || !seen->origin);

        if (text_equal(known->place, seen->place) &&
            (has_root || !repo || is_still_there(known, seen)))
            return known;
        if (!elsewhere && (is_copy || has_same_origin(known, seen)))
            elsewhere = known;
    }
    return elsewhere;
}

/* Whether another repository has the name already, as team-a/api has for team-b/api. */
static bool is_name_taken(struct repositories *all, const struct repo *repo,
                          const struct repository *seen)
{
    if (!repo || !seen->origin || git_repository_is_shallow(repo->git))
        return false;
    for (size_t i = 0; i < all->known.count; i++) {
        const struct repository *known = all->known.items[i];

        if (text_equal(known->name, seen->name) && !text_equal(known->place, seen->place) &&
            known->origin && known->root && !has_same_origin(known, seen) &&
            !has_root_of(all->arena, repo, known))
            return true;
    }
    return false;
}

static void add_unrecorded_names(struct repositories *all, const char *top, struct repository *seen)
{
    if (all->has_unrecorded_facts)
        strings_add(all->arena, &seen->stale_names, path_base(top));
    for (size_t i = 0; i < all->unrecorded_tops.count; i++) {
        const char *former_top = path_show_own_home(all->arena, all->unrecorded_tops.items[i]);

        if (text_equal(former_top, top) || !folder_exists(former_top))
            strings_add_once(all->arena, &seen->stale_names, path_base(former_top));
    }
}

struct repository repositories_find(struct repositories *all, const struct work_tree *tree)
{
    struct arena *arena = all->arena;
    const struct repo *repo = tree->repo;
    const char *top = worktree_main(arena, tree->top);
    const bool holds_database = path_inside(all->db_path, top) != NULL;
    struct repository seen = {
        .place = holds_database ? HOLDS_DATABASE : path_hide_own_home(arena, top),
        .name = repo ? repo->name : path_base(path_without_home(arena, top)),
        .origin = repo && repo->has_origin ? repo->identity : NULL,
    };

    seen.origin = path_without_home(arena, seen.origin);
    const struct repository *known = recognise(all, repo, &seen);

    if (known && (!seen.origin || has_same_origin(known, &seen)))
        seen.name = known->name;
    else if (is_name_taken(all, repo, &seen))
        seen.name = seen.origin;
    seen.name = arena_strdup(arena, text_or(tree->given_name, *seen.name ? seen.name : "default"));
    if (known) {
        strings_add(arena, &seen.stale_names, known->name);
        seen.former_name = text_equal(known->name, seen.name) ? known->former_name : known->name;
        seen.origin = text_or(seen.origin, known->origin);
        seen.root = !repo || has_root_of(arena, repo, known) ? known->root : NULL;
    } else if (holds_database) {
        add_unrecorded_names(all, top, &seen);
    }
    seen.has_changed = !known || !text_equal(known->place, seen.place) ||
                       !text_equal(known->name, seen.name) ||
                       !text_equal(known->origin, seen.origin);
    return seen;
}

static const char *find_root(struct arena *arena, const struct repo *repo)
{
    git_commit *commit = repo_head(repo);
    git_commit *parent = NULL;

    while (commit && git_commit_parent(&parent, commit, 0) == 0) {
        git_commit_free(commit);
        commit = parent;
    }
    const char *root = commit ? repo_hash(arena, git_commit_id(commit)) : NULL;

    git_commit_free(commit);
    return root;
}

const char *repositories_enter(struct repositories *repositories, const struct work_tree *tree)
{
    struct arena *arena = repositories->arena;
    struct repository *seen = arena_alloc(arena, sizeof *seen);

    *seen = repositories_find(repositories, tree);
    if (!seen->root && tree->repo && *repositories->db_path) {
        seen->root = find_root(arena, tree->repo);
        seen->has_changed = seen->has_changed || seen->root;
    }
    if (seen->has_changed)
        *ARRAY_PUSH(arena, &repositories->known) = seen;
    return seen->name;
}

static int rename_project(sqlite3 *db, const char *former, const char *name, int64_t now_ms,
                          struct error *err)
{
    if (sql_run(db, "UPDATE repositories SET name = ?2 WHERE name = ?1", former, name, err) < 0 ||
        sql_run(db, "UPDATE files SET project = ?2 WHERE project = ?1", former, name, err) < 0 ||
        rewrite_project(db, former, name, false, err) < 0)
        return -1;
    struct store *store = store_new(db);
    struct fact fact = fact_new("former_name", former);
    int result = store_begin(store, err);

    fact_set_text(&fact, "project", name);
    fact_observe(&fact, now_ms);
    /* So that a database that has the earlier exports can tell the facts that it gets twice. */
    if (result == 0 && store->rows.last_export > 0)
        result = store_put(store, &fact, err);
    store_free(store);
    return result;
}

static int save_one(sqlite3 *db, const struct repository *repository, int64_t now_ms,
                    struct error *err)
{
    int result = sql_begin_writing(db, err);

    for (size_t i = 0; result == 0 && i < repository->stale_names.count; i++) {
        if (!text_equal(repository->stale_names.items[i], repository->name))
            result =
                rename_project(db, repository->stale_names.items[i], repository->name, now_ms, err);
    }
    if (result < 0)
        return -1;
    struct query query = query_open(db, save_sql);

    query_bind_text(&query, ":place", repository->place);
    query_bind_text(&query, ":name", repository->name);
    query_bind_text(&query, ":origin", repository->origin);
    query_bind_text(&query, ":former", repository->former_name);
    query_bind_text(&query, ":root", repository->root);
    return query_finish(&query, err);
}

int repositories_save(sqlite3 *db, const struct repositories *repositories, int64_t now_ms,
                      struct error *err)
{
    for (size_t i = 0; i < repositories->known.count; i++) {
        const struct repository *repository = repositories->known.items[i];

        if (repository->has_changed && save_one(db, repository, now_ms, err) < 0)
            return -1;
    }
    return 0;
}

int repositories_merge_renamed(sqlite3 *db, struct error *err)
{
    struct arena arena = { 0 };
    struct strings names = { 0 };
    int result = sql_texts(db, renamed_sql, &arena, &names, err);

    for (size_t i = 0; i < names.count && result == 0; i += 2)
        result = rewrite_project(db, names.items[i], names.items[i + 1], true, err);
    arena_free(&arena);
    return result;
}
