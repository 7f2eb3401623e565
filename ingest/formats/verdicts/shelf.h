/* Which files are views of one run. No file names its run, so their neighbours have to tell. */
#ifndef INGEST_VERDICTS_SHELF_H
#define INGEST_VERDICTS_SHELF_H

#include "ingest/formats/verdicts/view.h"

typedef ARRAY(const struct view *) view_list;

/*
 * The reviews on disk that one ingest has looked at, so that each is read and placed only once.
 * Zeroed but for the lock.
 */
struct shelf {
    pthread_mutex_t lock;
    struct arena arena;  /* holds all that the shelf gives */
    struct roster files; /* by path, like the next two */
    struct roster folders;
    struct roster parents;
};

/* Where a view belongs. */
struct membership {
    const char *subject;
    const struct view *index; /* of a verdict: the same agent's, or NULL */
    /*
     * Serves as the time of observation, so that a file that is read again after its neighbours
     * are gone, or as a lone copy, keeps the place that was found with them.
     */
    int64_t weight;
};

/* For a view that is on disk. */
struct membership shelf_place(struct shelf *shelf, const struct view *view);

/* The verdicts of the index's agent that lie in the usual places and belong with it. */
view_list shelf_verdicts_of(struct shelf *shelf, const struct view *index);

/* The folder's name, or that of the one above where it says nothing, as "verdicts" does. */
const char *run_folder_name(struct arena *arena, const char *folder);

#endif
