/* Finding files in one commit as a checkout would, through symbolic links. */
#ifndef ANALYZE_CONTEXT_INSTRUCTIONS_LOOKUP_H
#define ANALYZE_CONTEXT_INSTRUCTIONS_LOOKUP_H

#include "base/repo.h"

struct tree_item {
    const char *path;    /* from the top, without links */
    git_oid id;          /* zero if there is nothing at the path */
    git_filemode_t mode; /* GIT_FILEMODE_UNREADABLE then */
};

struct tree_items {
    struct tree_item *items;
    size_t count;
    size_t capacity;
};

struct lookup {
    git_repository *git;
    const git_tree *tree;
    struct arena *arena;
    struct tree_items seen; /* all that the answers so far depend on */
    bool has_failed;        /* an object is missing, as in a partial clone */
};

/* The path is given from the folder. One that leaves the repository finds nothing. */
struct tree_item lookup_find(struct lookup *lookup, const char *folder, const char *path);

/* What is in a folder that was found, with links followed. */
struct tree_items lookup_list(struct lookup *lookup, const struct tree_item *folder);

/* NULL if it cannot be read. */
const char *lookup_text(struct lookup *lookup, const git_oid *id);

/* Whether another tree would give the same answers. */
bool lookup_holds_for(const struct tree_items *seen, const git_tree *tree);

#endif
