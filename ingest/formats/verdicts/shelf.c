#include "ingest/formats/verdicts/shelf.h"

#include "base/file.h"
#include "base/path.h"

/* The key's entry, which is `size` zero bytes if it is new. */
static void *entry_of(struct arena *arena, struct map *map, const char *key, size_t size,
                      bool *is_new)
{
    void *entry = map_get(map, key);

    *is_new = !entry;
    if (!entry) {
        entry = arena_alloc(arena, size);
        map_put(arena, map, arena_strdup(arena, key), entry);
    }
    return entry;
}

/* Sorted; none if the folder cannot be read. */
static struct strings paths_in(struct arena *arena, const char *folder)
{
    struct strings paths = { 0 };
    struct error ignored;

    folder_list(arena, folder, &paths, &ignored);
    for (size_t i = 0; i < paths.count; i++)
        paths.items[i] = path_join(arena, folder, paths.items[i]);
    return paths;
}

const struct view *shelf_view(struct shelf *shelf, const char *path)
{
    struct arena *arena = &shelf->arena;
    bool is_new = false;
    const struct view **view = entry_of(arena, &shelf->views, path, sizeof(struct view *), &is_new);

    if (is_new)
        *view = view_from_file(arena, arena_strdup(arena, path));
    return *view;
}

static int order_by_age(const void *a, const void *b)
{
    const struct view *first = *(const struct view *const *)a;
    const struct view *second = *(const struct view *const *)b;
    const int order = compare_integers(first->mtime_ns, second->mtime_ns);

    return order ? order : strcmp(first->path, second->path);
}

struct views shelf_folder(struct shelf *shelf, const char *folder)
{
    bool is_new = false;
    struct views *views = entry_of(&shelf->arena, &shelf->folders, folder, sizeof *views, &is_new);

    if (!is_new)
        return *views;
    const struct strings paths = paths_in(&shelf->arena, folder);

    for (size_t i = 0; i < paths.count; i++) {
        const struct view *view = shelf_view(shelf, paths.items[i]);

        if (view)
            *ARRAY_PUSH(&shelf->arena, views) = view;
    }
    ARRAY_SORT(views, order_by_age);
    return *views;
}

static struct strings *paths_named(struct arena *arena, struct map *by_name, const char *name)
{
    bool is_new = false;

    return entry_of(arena, by_name, name, sizeof(struct strings), &is_new);
}

static void add_files(struct arena *arena, struct map *by_name, const char *folder)
{
    const char *resolved = path_resolve(arena, folder);
    const struct strings paths = resolved ? paths_in(arena, resolved) : (struct strings){ 0 };

    for (size_t i = 0; i < paths.count; i++)
        strings_add(arena, paths_named(arena, by_name, path_base(paths.items[i])), paths.items[i]);
}

struct strings shelf_namesakes(struct shelf *shelf, const char *parent, const char *name)
{
    struct arena *arena = &shelf->arena;
    bool is_new = false;
    struct map *by_name = entry_of(arena, &shelf->parents, parent, sizeof *by_name, &is_new);
    const struct strings folders = is_new ? paths_in(arena, parent) : (struct strings){ 0 };

    for (size_t i = 0; i < folders.count; i++)
        add_files(arena, by_name, folders.items[i]);
    return *paths_named(arena, by_name, name);
}
