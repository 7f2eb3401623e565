#include "ingest/git/search.h"

static void open_way_to(struct search *search, const char *path)
{
    while (strchr(path, '/')) {
        path = path_folder(search->arena, path);
        map_add(search->arena, &search->leading_folders, path);
    }
}

/* One that a folder covers is not listed, so that a new file there leaves the mark valid. */
void wanted_add_file(struct search *search, const char *path)
{
    if (wanted_has(search, path, false))
        return;
    open_way_to(search, path);
    map_add(search->arena, &search->file_set, path);
    strings_add(search->arena, &search->files, path);
}

void wanted_add_folder(struct search *search, const char *path)
{
    open_way_to(search, path);
    strings_add(search->arena, &search->folders, path);
}

bool wanted_has(const struct search *search, const char *path, bool is_folder)
{
    if (map_get(is_folder ? &search->leading_folders : &search->file_set, path))
        return true;
    for (size_t i = 0; i < search->folders.count; i++) {
        if (path_inside(path, search->folders.items[i]))
            return is_folder || importer_knows_name(path_base(path));
    }
    return false;
}

struct finder {
    struct search *search;
    const struct repo_commit *commit;
    struct arena *arena;
    edit_list *edits;
    struct map seen;
    bool has_new_file;
};

static bool wants(void *context, const char *path, bool is_folder)
{
    const struct finder *finder = context;

    return wanted_has(finder->search, path, is_folder);
}

static int note_edit(void *context, const struct repo_change *change, struct error *err)
{
    struct finder *finder = context;
    const bool is_new = git_oid_is_zero(&change->before);

    (void)err;
    if (git_oid_is_zero(&change->after) || !map_add(finder->arena, &finder->seen, change->path))
        return 0;
    const char *path = arena_strdup(finder->arena, change->path);

    *ARRAY_PUSH(finder->arena, finder->edits) =
        (struct edit){ finder->commit, path, is_new ? NULL : path, change->after, change->before };
    finder->has_new_file = finder->has_new_file || is_new;
    return 0;
}

/* A new file was moved if the commit deleted one with the same content or the same name. */
static int follow_moves(const struct finder *finder, size_t first_edit, struct error *err)
{
    const struct repo_commit *commit = finder->commit;
    struct search *search = finder->search;
    struct arena *arena = finder->arena;
    struct repo_changes changes = { 0 };
    struct map by_content = { 0 };
    struct map by_name = { 0 };

    if (repo_list_changes(search->repo, arena, &commit->parent_tree, &commit->tree, &changes, err) <
        0)
        return -1;
    for (size_t i = 0; i < changes.count; i++) {
        struct repo_change *change = &changes.items[i];

        if (git_oid_is_zero(&change->after)) {
            map_put(arena, &by_content, repo_hash(arena, &change->before), change);
            map_put(arena, &by_name, path_base(change->path), change);
        }
    }
    for (size_t i = first_edit; i < finder->edits->count; i++) {
        struct edit *edit = &finder->edits->items[i];
        const struct repo_change *deleted = map_get(&by_content, git_oid_tostr_s(&edit->blob));

        if (!deleted)
            deleted = map_get(&by_name, path_base(edit->path));
        if (deleted && !edit->earlier_path) {
            edit->earlier_path = arena_strdup(search->arena, deleted->path);
            wanted_add_file(search, edit->earlier_path);
        }
    }
    return 0;
}

void edits_add(struct search *search, const struct repo_commit *commit, struct arena *arena,
               edit_list *edits)
{
    struct finder finder = { search, commit, arena, edits };
    const struct repo_diff diff = { wants, note_edit, &finder };
    const size_t first = edits->count;
    git_oid tree = commit->parent_tree;
    struct error err;
    int result = repo_diff(search->repo, &tree, &commit->tree, &diff, &err);

    for (int number = 2; result == 0 && commit->is_merge; number++) {
        const char *parent = arena_printf(arena, "%s^%d", git_oid_tostr_s(&commit->id), number);

        if (!repo_has_commit(search->repo, parent, &tree))
            break;
        result = repo_diff(search->repo, &tree, &commit->tree, &diff, &err);
    }
    if (result == 0 && finder.has_new_file && !commit->is_merge && !git_oid_is_zero(&tree))
        result = follow_moves(&finder, first, &err);
    if (result < 0) {
        edits->count = first;
        search_miss_object(search, &err);
    }
}
