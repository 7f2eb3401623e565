#include "schema/listings.h"

#include "base/map.h"

static const char items_sql[] =
    "SELECT source_file, id FROM task WHERE id GLOB 'item-*' AND parent IS NULL"
    " AND project = :project AND source_file IS NOT NULL ORDER BY 1, 2";

int listings_open(struct listings *listings, sqlite3 *db, const char *project,
                  struct listing_index **index, struct error *err)
{
    struct arena *arena = &listings->arena;

    *index = map_get(&listings->by_project, project);
    if (*index)
        return 0;
    *index = arena_alloc(arena, sizeof **index);
    (*index)->arena = arena;
    map_put(arena, &listings->by_project, arena_strdup(arena, project), *index);
    struct query query = query_open(db, items_sql);

    query_bind_text(&query, ":project", project);
    while (query_next(&query)) {
        struct listed_file *file = listings_file(*index, query_peek_text(&query));

        listings_add(*index, file, query_peek_text(&query));
    }
    return query_close(&query, err);
}

struct listed_file *listings_file(struct listing_index *index, const char *label)
{
    struct listed_file *file = map_get(&index->by_label, label);

    if (!file) {
        file = arena_alloc(index->arena, sizeof *file);
        file->label = arena_strdup(index->arena, label);
        map_put(index->arena, &index->by_label, file->label, file);
    }
    return file;
}

struct listed_files listings_holders(const struct listing_index *index, const char *stem)
{
    const struct listed_files *holders = map_get(&index->by_stem, stem);

    return holders ? *holders : (struct listed_files){ 0 };
}

void listings_add(struct listing_index *index, struct listed_file *file, const char *id)
{
    struct arena *arena = index->arena;
    const char *stem = arena_strndup(arena, id, strcspn(id, ITEM_SUFFIX_MARK));

    if (map_get(&file->ids, stem))
        return;
    struct listed_files *holders = map_record(arena, &index->by_stem, stem, sizeof *holders);

    *ARRAY_PUSH(arena, holders) = file;
    map_put(arena, &file->ids, stem, arena_strdup(arena, id));
}
