/* Replacing files that belong together, so that a failure to write one changes none. */
#ifndef BASE_FILE_SET_H
#define BASE_FILE_SET_H

#include "base/arena.h"
#include "base/error.h"

/* Inside the set's folder while it is written. What a killed run leaves, the next one removes. */
#define FILE_SET_DRAFTS ".debrief-drafts"

struct planned_file {
    const char *path;
    const char *text; /* NULL to remove the file */
};

struct file_set {
    struct arena *arena;
    const char *folder; /* exists; the files are in it or below it */
    ARRAY(struct planned_file) files;
};

/* Neither is copied. A path may come twice. */
void file_set_add(struct file_set *set, const char *path, const char *text);

/*
 * Writes and syncs every file as a draft, and only then renames them, in the order of adding.
 * Sets in one folder take turns.
 */
int file_set_write(const struct file_set *set, struct error *err);

#endif
