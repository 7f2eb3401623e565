/*
 * In which files the items of checklists have been seen, in the database or since it was opened.
 * An item's stem is the id that its words give. Where another list has that, a suffix follows it.
 */
#ifndef SCHEMA_LISTINGS_H
#define SCHEMA_LISTINGS_H

#include "base/map.h"
#include "schema/query.h"

#define ITEM_SUFFIX_MARK "."

struct listed_file {
    const char *label;
    struct map ids; /* by stem */

    /* What it holds now, for whoever has looked. */
    bool is_examined;
    struct map stems_on_disk;
    uint64_t content_hash;
};

struct listed_files {
    struct listed_file **items;
    size_t count;
    size_t capacity;
};

/* Those of one project. */
struct listing_index {
    struct arena *arena;
    struct map by_label;
    struct map by_stem;
};

/* Zeroed, it is empty. */
struct listings {
    struct arena arena;
    struct map by_project;
};

/* Loads the project's on first use. */
int listings_open(struct listings *listings, sqlite3 *db, const char *project,
                  struct listing_index **index, struct error *err);

/* Made if it is new. */
struct listed_file *listings_file(struct listing_index *index, const char *label);

/* The files that have had an item with that stem. */
struct listed_files listings_holders(const struct listing_index *index, const char *stem);

/* Does nothing if the file has an item with that stem. Copies the id. */
void listings_add(struct listing_index *index, struct listed_file *file, const char *id);

#endif
