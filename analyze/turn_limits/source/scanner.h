/* The mentions in a repository's blobs, trees and working files. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_SCANNER_H
#define ANALYZE_TURN_LIMITS_SOURCE_SCANNER_H

#include "analyze/turn_limits/source/mentions.h"
#include "base/map.h"
#include "base/repo.h"

/* Set the first three members and leave the rest zeroed. */
struct scanner {
    const struct repo *repo;
    struct arena *arena;
    const struct strings *keys;
    const struct strings *aliases; /* see mentions_find */
    struct map blobs;              /* each is read once */
    struct strings missing;        /* the paths of blobs that a partial clone lacks */
};

struct mentioning_file {
    const char *path;
    struct mentions mentions;
};

struct mentioning_files {
    struct mentioning_file *items;
    size_t count;
    size_t capacity;
};

/* None for a zero id, and for a blob that is missing, binary, huge or without a key. */
struct mentions scanner_blob(struct scanner *scanner, const char *path, const git_oid *id);

/* The same for a file of the working tree, given from the top. */
struct mentions scanner_working_file(const struct scanner *scanner, const char *path);

/* Appends the files of a tree that count and that set a limit. */
int scanner_tree(struct scanner *scanner, const git_oid *tree, struct mentioning_files *files,
                 struct error *err);

#endif
