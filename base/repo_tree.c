#include "base/repo_tree.h"

#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_LINKS = 8 /* on the way to one file; it ends a loop */
};

static bool take_commit(git_commit *found, struct tree_commit *commit)
{
    if (!found)
        return false;
    const git_oid *parent = git_commit_parent_id(found, 0);

    *commit = (struct tree_commit){
        .id = *git_commit_id(found),
        .tree = *git_commit_tree_id(found),
        .time_ms = (int64_t)git_commit_time(found) * SECOND_MS,
        .is_root = !parent && git_repository_is_shallow(git_commit_owner(found)) != 1,
    };
    if (parent)
        commit->parent = *parent;
    git_commit_free(found);
    return true;
}

bool tree_commit_head(const struct repo *repo, struct tree_commit *commit)
{
    return take_commit(repo_head(repo), commit);
}

bool tree_commit_step_back(const struct repo *repo, struct tree_commit *commit)
{
    git_commit *parent = NULL;

    return git_commit_lookup(&parent, repo->git, &commit->parent) == 0 &&
           take_commit(parent, commit);
}

const char *tree_commit_subject(const struct repo *repo, struct arena *arena,
                                const struct tree_commit *commit)
{
    git_commit *found = repo_look_up(repo, repo_hash(arena, &commit->id));
    const char *subject = found ? arena_strdup(arena, git_commit_summary(found)) : NULL;

    git_commit_free(found);
    return subject;
}

struct tree tree_open(const struct repo *repo, struct arena *arena, const git_oid *id)
{
    struct tree tree = { .git = repo->git, .arena = arena };

    tree.has_failed = git_tree_lookup(&tree.top, repo->git, id) < 0;
    return tree;
}

void tree_close(struct tree *tree)
{
    git_tree_free(tree->top);
    tree->top = NULL;
}

static struct tree_item item_of(const char *path, const git_tree_entry *entry)
{
    struct tree_item item = { path, *git_tree_entry_id(entry) };

    if (git_tree_entry_filemode(entry) == GIT_FILEMODE_LINK)
        item.kind = TREE_LINK;
    else if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
        item.kind = TREE_FILE;
    else if (git_tree_entry_type(entry) == GIT_OBJECT_TREE)
        item.kind = TREE_FOLDER;
    return item;
}

static struct tree_item item_at(const struct tree *tree, const char *path)
{
    struct tree_item item = { .path = path };
    git_tree_entry *entry = NULL;

    if (tree->top && git_tree_entry_bypath(&entry, tree->top, path) == 0)
        item = item_of(path, entry);
    git_tree_entry_free(entry);
    return item;
}

const char *tree_text(struct tree *tree, const git_oid *id)
{
    git_blob *blob = repo_blob(tree->git, id);

    if (!blob) {
        tree->has_failed = true;
        return NULL;
    }
    const char *text =
        arena_strndup(tree->arena, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));

    git_blob_free(blob);
    return text;
}

static struct tree_item folder_above(struct arena *arena, const char *path)
{
    const char *above = strchr(path, '/') ? path_folder(arena, path) : "";

    return (struct tree_item){ above, .kind = *path ? TREE_FOLDER : TREE_NOTHING };
}

/* Folders on the way are not noted as seen: most commits that change them do not matter. */
static struct tree_item follow(struct tree *tree, const char *folder, const char *path,
                               int *links_left)
{
    const struct strings names = text_split(tree->arena, path, '/');
    struct tree_item item = { .path = folder, .kind = TREE_FOLDER };

    if (path[0] == '/')
        return (struct tree_item){ .path = path };
    for (size_t i = 0; i < names.count; i++) {
        const char *parent = item.path;

        if (item.kind != TREE_FOLDER)
            return (struct tree_item){ .path = path };
        if (text_equal(names.items[i], "."))
            continue;
        if (text_equal(names.items[i], "..")) {
            item = folder_above(tree->arena, parent);
            continue;
        }
        item = item_at(tree, path_join(tree->arena, parent, names.items[i]));
        if (item.kind != TREE_FOLDER || i + 1 == names.count)
            *ARRAY_PUSH(tree->arena, &tree->seen) = item;
        if (item.kind == TREE_LINK && (*links_left)-- > 0)
            item = follow(tree, parent, text_or(tree_text(tree, &item.id), "/"), links_left);
    }
    return item;
}

struct tree_item tree_find(struct tree *tree, const char *folder, const char *path)
{
    int links_left = MOST_LINKS;

    return follow(tree, folder, path, &links_left);
}

struct tree_items tree_list(struct tree *tree, const struct tree_item *folder)
{
    struct tree_items items = { 0 };
    git_tree *found = NULL;

    /* A link to a folder above it has no id, and would only lead in a circle. */
    if (git_oid_is_zero(&folder->id))
        return items;
    if (git_tree_lookup(&found, tree->git, &folder->id) < 0) {
        tree->has_failed = true;
        return items;
    }
    for (size_t i = 0; i < git_tree_entrycount(found); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(found, i);
        const char *name = git_tree_entry_name(entry);
        struct tree_item item = item_of(path_join(tree->arena, folder->path, name), entry);

        if (item.kind == TREE_LINK)
            item = tree_find(tree, folder->path, name);
        *ARRAY_PUSH(tree->arena, &items) = item;
    }
    git_tree_free(found);
    return items;
}

bool tree_agrees_with(const struct tree *tree, const struct tree_items *seen)
{
    for (size_t i = 0; i < seen->count; i++) {
        const struct tree_item item = item_at(tree, seen->items[i].path);

        if (item.kind != seen->items[i].kind || !git_oid_equal(&item.id, &seen->items[i].id))
            return false;
    }
    return !tree->has_failed;
}
