#include "base/repo_diff.h"

#include "base/buf.h"

/* libgit2's own diff reads every subtree. Skipping those with equal ids is far faster. */
struct comparison {
    const struct repo *repo;
    const struct repo_diff *diff;
    struct buf path;
    struct error *err;
};

static int compare_trees(struct comparison *comparison, const git_oid *before,
                         const git_oid *after);

static git_oid id_if(const git_tree_entry *entry, git_object_t type)
{
    return entry && git_tree_entry_type(entry) == type ? *git_tree_entry_id(entry)
                                                       : (git_oid){ { 0 } };
}

/* One of the two entries may be NULL; otherwise they have the same name. */
static int compare_entries(struct comparison *comparison, const git_tree_entry *before,
                           const git_tree_entry *after)
{
    if (before && after && git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)))
        return 0;
    const struct repo_diff *diff = comparison->diff;
    const git_tree_entry *either = after ? after : before;
    const git_object_t type = git_tree_entry_type(either);
    const size_t folder_length = comparison->path.length;
    int result = 0;

    buf_printf(&comparison->path, "%s%s", folder_length ? "/" : "", git_tree_entry_name(either));
    const struct repo_change change = { comparison->path.data, id_if(before, type),
                                        id_if(after, type) };

    if (type == GIT_OBJECT_TREE && diff->wants(diff->context, change.path, true))
        result = compare_trees(comparison, &change.before, &change.after);
    else if (type == GIT_OBJECT_BLOB && diff->wants(diff->context, change.path, false))
        result = diff->changed(diff->context, &change, comparison->err);
    buf_truncate(&comparison->path, folder_length);
    return result;
}

static int compare_listings(struct comparison *comparison, const git_tree *before,
                            const git_tree *after)
{
    size_t before_index = 0;
    size_t after_index = 0;

    for (;;) {
        const git_tree_entry *old = before ? git_tree_entry_byindex(before, before_index) : NULL;
        const git_tree_entry *new = after ? git_tree_entry_byindex(after, after_index) : NULL;

        if (!old && !new)
            return 0;
        const int order = old && new ? git_tree_entry_cmp(old, new) : (old == NULL) - (new == NULL);

        if (compare_entries(comparison, order <= 0 ? old : NULL, order >= 0 ? new : NULL) < 0)
            return -1;
        before_index += order <= 0;
        after_index += order >= 0;
    }
}

static int load_tree(const struct comparison *comparison, const git_oid *id, git_tree **tree)
{
    if (git_oid_is_zero(id) || git_tree_lookup(tree, comparison->repo->git, id) == 0)
        return 0;
    return repo_error(comparison->err, "cannot read a tree");
}

static int compare_trees(struct comparison *comparison, const git_oid *before, const git_oid *after)
{
    git_tree *before_tree = NULL;
    git_tree *after_tree = NULL;
    int result = -1;

    if (load_tree(comparison, before, &before_tree) == 0 &&
        load_tree(comparison, after, &after_tree) == 0)
        result = compare_listings(comparison, before_tree, after_tree);
    git_tree_free(before_tree);
    git_tree_free(after_tree);
    return result;
}

int repo_diff(const struct repo *repo, const git_oid *before, const git_oid *after,
              const struct repo_diff *diff, struct error *err)
{
    struct comparison comparison = { .repo = repo, .diff = diff, .err = err };
    const int result = compare_trees(&comparison, before, after);

    buf_free(&comparison.path);
    return result;
}

struct listing {
    struct arena *arena;
    struct repo_changes *changes;
};

static bool wants_all(void *context, const char *path, bool is_folder)
{
    (void)context;
    (void)path;
    (void)is_folder;
    return true;
}

static int list_change(void *context, const struct repo_change *change, struct error *err)
{
    const struct listing *listing = context;

    (void)err;
    *ARRAY_PUSH(listing->arena, listing->changes) =
        (struct repo_change){ arena_strdup(listing->arena, change->path), change->before,
                              change->after };
    return 0;
}

int repo_list_changes(const struct repo *repo, struct arena *arena, const git_oid *before,
                      const git_oid *after, struct repo_changes *changes, struct error *err)
{
    struct listing listing = { arena, changes };
    const struct repo_diff diff = { wants_all, list_change, &listing };

    return repo_diff(repo, before, after, &diff, err);
}

struct strings repo_changed_paths(struct arena *arena, const struct repo_changes *changes)
{
    struct strings paths = { 0 };

    for (size_t i = 0; i < changes->count; i++)
        strings_add(arena, &paths, changes->items[i].path);
    return paths;
}

int repo_list_files(const struct repo *repo, struct arena *arena, const git_oid *tree,
                    struct strings *paths, struct error *err)
{
    const git_oid empty = { { 0 } };
    struct repo_changes changes = { 0 };

    if (repo_list_changes(repo, arena, &empty, tree, &changes, err) < 0)
        return -1;
    *paths = repo_changed_paths(arena, &changes);
    return 0;
}
