/* Which list a file is. Two lists of one title may well both say "Write the tests". */
#include "base/path.h"
#include "ingest/formats/tasks/tasks.h"
#include "schema/listings.h"

enum {
    MOST_COMMON_ITEMS = 20, /* that two different lists have from a template or from habit */
    MOST_COMMON_NUMBERED_ITEMS = 3
};

/* The list being read, which may be a committed version of its file. */
struct search {
    struct import *import;
    struct listing_index *index;
    struct listed_file *file;
    struct strings stems;
    bool has_written_ids;
    bool is_home_known;
    const struct listed_file *home;
};

static void examine(const struct search *search, struct listed_file *file)
{
    struct arena arena = { 0 };

    if (file->is_examined)
        return;
    const char *text = neighbour_text(&arena, search->import->provenance.origin->top,
                                      path_expand_home(&arena, file->label));
    const struct markdown markdown = markdown_read(&arena, text);
    const item_list items = items_read(&arena, &markdown, NULL);

    file->is_examined = true;
    file->content_hash = hash_text(0, text);
    for (size_t i = 0; i < items.count; i++)
        map_add(search->index->arena, &file->stems_on_disk, items.items[i].id);
    arena_free(&arena);
}

/* Whether the file, as it is now, has most of the items that the list shares with the other. */
static bool still_holds(const struct search *search, struct listed_file *file,
                        const struct listed_file *other, int64_t shared)
{
    int64_t held = 0;

    examine(search, file);
    for (size_t i = 0; i < search->stems.count; i++) {
        const char *stem = search->stems.items[i];

        held += map_get(&other->ids, stem) && map_get(&file->stems_on_disk, stem);
    }
    return 2 * held > shared;
}

/* One that is kept beside the list, as "task.md.resolved" or "before.md" may be. */
static bool is_saved_version(const struct search *search, const char *other, int64_t shared)
{
    const char *label = search->file->label;
    const size_t folder_length = (size_t)(path_base(label) - label);

    if (strncmp(label, other, folder_length) != 0 || strchr(other + folder_length, '/'))
        return false;
    return shared > (search->has_written_ids ? MOST_COMMON_NUMBERED_ITEMS : MOST_COMMON_ITEMS) ||
           text_starts_with(label, other) || text_starts_with(other, label);
}

/* Two files with much the same items are one list, unless both live on and differ. */
static bool is_same_list(const struct search *search, struct listed_file *other, int64_t shared)
{
    struct listed_file *file = search->file;
    const int64_t fewer = smaller_known((int64_t)search->stems.count, (int64_t)other->ids.count);

    if (3 * shared <= 2 * fewer)
        return false;
    if (is_saved_version(search, other->label, shared))
        return true;
    return !still_holds(search, other, other, shared) ||
           !still_holds(search, file, other, shared) || file->content_hash == other->content_hash;
}

/* The other file in which this list has been seen with the most of its items, or NULL. */
static const struct listed_file *find_other_home(const struct search *search)
{
    struct arena arena = { 0 };
    struct listed_files others = { 0 };
    struct map shared = { 0 };
    const struct listed_file *best = NULL;
    int64_t most = 0;

    for (size_t i = 0; i < search->stems.count; i++) {
        const struct listed_files holders = listings_holders(search->index, search->stems.items[i]);

        for (size_t j = 0; j < holders.count; j++) {
            struct listed_file *other = holders.items[j];

            if (other != search->file && map_count(&arena, &shared, other->label) == 1)
                *ARRAY_PUSH(&arena, &others) = other;
        }
    }
    for (size_t i = 0; i < others.count; i++) {
        const int64_t count = *map_counter(&arena, &shared, others.items[i]->label);

        if (count > most && is_same_list(search, others.items[i], count)) {
            best = others.items[i];
            most = count;
        }
    }
    arena_free(&arena);
    return best;
}

/* An item that is new to the file takes its id from the list's other home, or else a free one. */
static const char *id_of(struct search *search, const char *stem)
{
    struct arena *arena = search->import->arena;
    const char *id = map_get(&search->file->ids, stem);

    if (id)
        return id;
    if (!search->is_home_known)
        search->home = find_other_home(search);
    search->is_home_known = true;
    id = search->home ? map_get(&search->home->ids, stem) : NULL;
    if (!id && listings_holders(search->index, stem).count > 0)
        id = arena_printf(arena, "%s" ITEM_SUFFIX_MARK "%s", stem,
                          hash_label(arena, hash_text(0, search->file->label)));
    listings_add(search->index, search->file, text_or(id, stem));
    return text_or(id, stem);
}

void list_identify(struct import *import, const item_list *items)
{
    struct writer *writer = import->writer;
    struct search search = { import };
    struct error err;

    for (size_t i = 0; i < items->count; i++) {
        search.has_written_ids |= items->items[i].written_id != NULL;
        if (!items->items[i].parent)
            strings_add(import->arena, &search.stems, items->items[i].id);
    }
    if (search.stems.count == 0 || (!import->source->path && !import->version))
        return;
    pthread_mutex_lock(&writer->database_lock);
    if (listings_open(store_listings(writer->store), writer->db, import->provenance.origin->project,
                      &search.index, &err) < 0)
        writer_fail(writer, &err);
    search.file = listings_file(search.index, import->record->label);
    for (size_t i = 0; i < items->count; i++) {
        if (!items->items[i].parent)
            items->items[i].id = id_of(&search, items->items[i].id);
    }
    pthread_mutex_unlock(&writer->database_lock);
}
