/* Whole files and folders. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <sys/stat.h>

#include "base/buf.h"
#include "base/error.h"

bool file_exists(const char *path);
bool file_is_regular(const char *path);
bool folder_exists(const char *path);

/* When a regular file was last written; UNKNOWN for anything else, and for NULL. */
int64_t file_mtime_ns(const char *path);
int64_t status_mtime_ns(const struct stat *status);

/* Makes the folder and those above it. */
int folder_create(const char *path, struct error *err);

/* The names in a folder, without "." and "..", in natural order. */
int folder_list(struct arena *arena, const char *path, struct strings *names, struct error *err);

/* An advisory lock, until the descriptor closes. errno is EWOULDBLOCK if another still holds it. */
bool lock_take(int descriptor, int64_t most_wait_ms);

/* Inside the set's folder while it is written. What a killed run leaves, the next one removes. */
#define FILE_SET_DRAFTS ".debrief-drafts"

struct planned_file {
    const char *path;
    const char *text; /* NULL to remove the file */
};

/* Files that belong together, so that a failure to write one changes none. */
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

/* Writes beside the file and renames, so that a reader sees the old or the new one, whole. */
int file_replace(const char *path, const char *text, struct error *err);

#endif
