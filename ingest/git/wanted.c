#include "ingest/git/wanted.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/importer.h"

static void open_way_to(struct wanted *wanted, const char *path)
{
    while (strchr(path, '/')) {
        path = path_folder(wanted->arena, path);
        map_add(wanted->arena, &wanted->leading_folders, path);
    }
}

/* One that a folder covers is not listed, so that a new file there leaves the mark valid. */
void wanted_add_file(struct wanted *wanted, const char *path)
{
    if (wanted_has(wanted, path, false))
        return;
    open_way_to(wanted, path);
    map_add(wanted->arena, &wanted->file_set, path);
    strings_add(wanted->arena, &wanted->files, path);
}

void wanted_add_folder(struct wanted *wanted, const char *path)
{
    open_way_to(wanted, path);
    strings_add(wanted->arena, &wanted->folders, path);
}

bool wanted_has(const struct wanted *wanted, const char *path, bool is_folder)
{
    if (map_get(is_folder ? &wanted->leading_folders : &wanted->file_set, path))
        return true;
    for (size_t i = 0; i < wanted->folders.count; i++) {
        if (path_inside(path, wanted->folders.items[i]))
            return is_folder || importer_knows_name(path_base(path));
    }
    return false;
}

uint64_t wanted_hash(struct wanted *wanted, uint64_t hash)
{
    ARRAY_SORT(&wanted->files, text_order_naturally);
    hash = hash_text(hash, strings_join(wanted->arena, &wanted->files, "\n"));
    return hash_text(hash, strings_join(wanted->arena, &wanted->folders, "\n"));
}
