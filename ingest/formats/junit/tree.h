/* A repository's files, looked up by the end of their path. */
#ifndef INGEST_JUNIT_TREE_H
#define INGEST_JUNIT_TREE_H

#include "base/map.h"
#include "base/repo.h"

/* A zeroed tree is empty. Paths are from the top. */
struct tree {
    struct strings paths;
    struct map by_stem; /* a file name without its extension, to struct strings */
};

/* Empty if the repository lacks the commit. */
struct tree tree_of_commit(const struct repo *repo, const char *commit, struct arena *arena);

/* The tracked files, and the untracked ones that git does not ignore. */
struct tree tree_of_work(const struct repo *repo, struct arena *arena);

/* Each gives the one file that fits best; NULL if none does, or several. */
const char *tree_find_path(const struct tree *tree, const char *path, struct arena *scratch);
const char *tree_find_module(const struct tree *tree, const char *dotted, struct arena *scratch);

/* Adds a path to the struct strings under a key. Neither is copied. */
void paths_add(struct arena *arena, struct map *map, const char *key, const char *path);

#endif
