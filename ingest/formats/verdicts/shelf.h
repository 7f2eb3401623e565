/* The reviews on disk that one ingest has looked at, so that each is read and placed only once. */
#ifndef INGEST_VERDICTS_SHELF_H
#define INGEST_VERDICTS_SHELF_H

#include "base/map.h"
#include "ingest/formats/verdicts/view.h"

struct views {
    const struct view **items;
    size_t count;
    size_t capacity;
};

/* Zeroed but for the lock, which a thread holds while it uses the shelf. Keys are paths. */
struct shelf {
    pthread_mutex_t lock;
    struct arena arena; /* holds all that the shelf gives */
    struct map views;
    struct map folders;
    struct map parents;
    struct map placed_folders; /* for run.c, like the next */
    struct map memberships;
    struct map indexes; /* for pairing.c: each verdict's */
};

/* The finished review in a file, or NULL. */
const struct view *shelf_view(struct shelf *shelf, const char *path);

/* The finished reviews in a folder, oldest first. */
struct views shelf_folder(struct shelf *shelf, const char *folder);

/* The paths of the files of that name in the parent's subfolders. */
struct strings shelf_namesakes(struct shelf *shelf, const char *parent, const char *name);

#endif
