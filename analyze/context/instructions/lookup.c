#include "analyze/context/instructions/lookup.h"

#include "base/repo.h"
#include "base/text.h"

enum {
    MOST_LINKS = 8 /* on the way to one file; it ends a loop */
};

static struct tree_item item_at(const git_tree *tree, const char *path)
{
    struct tree_item item = { .path = path };
    git_tree_entry *entry = NULL;

    if (git_tree_entry_bypath(&entry, tree, path) == 0) {
        item.id = *git_tree_entry_id(entry);
        item.mode = git_tree_entry_filemode(entry);
    }
    git_tree_entry_free(entry);
    return item;
}

const char *lookup_text(struct lookup *lookup, const git_oid *id)
{
    git_blob *blob = NULL;

    if (repo_blob_is_too_large(lookup->git, id) || git_blob_lookup(&blob, lookup->git, id) < 0) {
        lookup->has_failed = true;
        return NULL;
    }
    const char *text =
        arena_strndup(lookup->arena, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));

    git_blob_free(blob);
    return text;
}

static const char *path_under(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s%s%s", folder, *folder ? "/" : "", name);
}

static struct tree_item folder_above(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    return (struct tree_item){ .path =
                                   slash ? arena_strndup(arena, path, (size_t)(slash - path)) : "",
                               .mode = *path ? GIT_FILEMODE_TREE : GIT_FILEMODE_UNREADABLE };
}

/* Folders on the way are not noted as seen: most commits that change them do not matter. */
static struct tree_item follow(struct lookup *lookup, const char *folder, const char *path,
                               int *links_left)
{
    const struct strings names = text_split(lookup->arena, path, '/');
    struct tree_item item = { .path = folder, .mode = GIT_FILEMODE_TREE };

    if (path[0] == '/')
        return (struct tree_item){ .path = path };
    for (size_t i = 0; i < names.count; i++) {
        const char *parent = item.path;

        if (item.mode != GIT_FILEMODE_TREE)
            return (struct tree_item){ .path = path };
        if (text_equal(names.items[i], "."))
            continue;
        if (text_equal(names.items[i], "..")) {
            item = folder_above(lookup->arena, parent);
            continue;
        }
        item = item_at(lookup->tree, path_under(lookup->arena, parent, names.items[i]));
        if (item.mode != GIT_FILEMODE_TREE || i + 1 == names.count)
            *ARRAY_PUSH(lookup->arena, &lookup->seen) = item;
        if (item.mode == GIT_FILEMODE_LINK && (*links_left)-- > 0)
            item = follow(lookup, parent, text_or(lookup_text(lookup, &item.id), "/"), links_left);
    }
    return item;
}

struct tree_item lookup_find(struct lookup *lookup, const char *folder, const char *path)
{
    int links_left = MOST_LINKS;

    return follow(lookup, folder, path, &links_left);
}

struct tree_items lookup_list(struct lookup *lookup, const struct tree_item *folder)
{
    struct tree_items items = { 0 };
    git_tree *tree = NULL;

    /* A link to a folder above it has no id, and would only lead in a circle. */
    if (git_oid_is_zero(&folder->id))
        return items;
    if (git_tree_lookup(&tree, lookup->git, &folder->id) < 0) {
        lookup->has_failed = true;
        return items;
    }
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        struct tree_item item = { path_under(lookup->arena, folder->path, name),
                                  *git_tree_entry_id(entry), git_tree_entry_filemode(entry) };

        if (item.mode == GIT_FILEMODE_LINK)
            item = lookup_find(lookup, folder->path, name);
        *ARRAY_PUSH(lookup->arena, &items) = item;
    }
    git_tree_free(tree);
    return items;
}

bool lookup_holds_for(const struct tree_items *seen, const git_tree *tree)
{
    for (size_t i = 0; i < seen->count; i++) {
        const struct tree_item item = item_at(tree, seen->items[i].path);

        if (item.mode != seen->items[i].mode || !git_oid_equal(&item.id, &seen->items[i].id))
            return false;
    }
    return true;
}
