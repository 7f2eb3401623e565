#include "ingest/git/edits.h"

#include "base/path.h"
#include "base/repo.h"

struct search {
    struct wanted *wanted;
    struct arena *arena;
    struct edits *edits;
    struct map seen;
    bool has_new_file;
};

static bool wants(void *context, const char *path, bool is_folder)
{
    const struct search *search = context;

    return wanted_has(search->wanted, path, is_folder);
}

static int note_edit(void *context, const struct repo_change *change, struct error *err)
{
    struct search *search = context;
    const bool is_new = git_oid_is_zero(&change->before);

    (void)err;
    if (git_oid_is_zero(&change->after) || !map_add(search->arena, &search->seen, change->path))
        return 0;
    const char *path = arena_strdup(search->arena, change->path);

    *ARRAY_PUSH(search->arena, &search->edits->files) =
        (struct edit){ path, is_new ? NULL : path, change->after, change->before };
    search->has_new_file = search->has_new_file || is_new;
    return 0;
}

/* A new file was moved if the commit deleted one with the same content or the same name. */
static int follow_moves(const struct repo *repo, const struct repo_commit *commit,
                        struct search *search, struct error *err)
{
    struct arena *arena = search->arena;
    struct repo_changes changes = { 0 };
    struct map by_content = { 0 };
    struct map by_name = { 0 };

    if (repo_list_changes(repo, arena, &commit->parent_tree, &commit->tree, &changes, err) < 0)
        return -1;
    for (size_t i = 0; i < changes.count; i++) {
        struct repo_change *change = &changes.items[i];

        if (git_oid_is_zero(&change->after)) {
            map_put(arena, &by_content, repo_hash(arena, &change->before), change);
            map_put(arena, &by_name, path_base(change->path), change);
        }
    }
    for (size_t i = 0; i < search->edits->files.count; i++) {
        struct edit *edit = &search->edits->files.items[i];
        const struct repo_change *deleted = map_get(&by_content, git_oid_tostr_s(&edit->blob));

        if (!deleted)
            deleted = map_get(&by_name, path_base(edit->path));
        if (deleted && !edit->earlier_path) {
            edit->earlier_path = arena_strdup(search->wanted->arena, deleted->path);
            wanted_add_file(search->wanted, edit->earlier_path);
        }
    }
    return 0;
}

static int compare_other_parents(const struct repo *repo, const git_commit *commit,
                                 const struct repo_diff *diff, struct error *err)
{
    int result = 0;

    for (unsigned i = 1; result == 0 && i < git_commit_parentcount(commit); i++) {
        git_commit *parent = NULL;

        if (git_commit_parent(&parent, commit, i) == 0)
            result =
                repo_diff(repo, git_commit_tree_id(parent), git_commit_tree_id(commit), diff, err);
        git_commit_free(parent);
    }
    return result;
}

int edits_find(const struct repo *repo, const struct repo_commit *commit, struct wanted *wanted,
               struct arena *arena, struct edits *edits, struct error *err)
{
    struct search search = { wanted, arena, edits };
    const struct repo_diff diff = { wants, note_edit, &search };
    git_commit *object = NULL;

    if (repo_diff(repo, &commit->parent_tree, &commit->tree, &diff, err) < 0)
        return -1;
    if (edits->files.count == 0 && !commit->is_merge)
        return 0;
    if (git_commit_lookup(&object, repo->git, &commit->id) < 0)
        return repo_error(err, "cannot read a commit");
    if (git_commit_parentcount(object) > 0)
        edits->parent = *git_commit_parent_id(object, 0);
    if (git_commit_parentcount(object) == 2)
        edits->other_parent = *git_commit_parent_id(object, 1);
    const int result = compare_other_parents(repo, object, &diff, err);

    git_commit_free(object);
    if (result < 0 || commit->is_merge || !search.has_new_file ||
        git_oid_is_zero(&commit->parent_tree))
        return result;
    return follow_moves(repo, commit, &search, err);
}
