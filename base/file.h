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

/* Writes beside the file and renames, so that a reader sees the old or the new one, whole. */
int file_replace(const char *path, const char *text, struct error *err);

#endif
