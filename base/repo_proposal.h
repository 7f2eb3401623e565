/* A proposed change: what is staged, or what a range of commits did. */
#ifndef BASE_REPO_PROPOSAL_H
#define BASE_REPO_PROPOSAL_H

#include "base/repo_diff.h"

struct repo_trees {
    git_oid before;
    git_oid after;
};

/*
 * For "A..B", the trees of where B left A and of B. A side that is left out is HEAD.
 * A revision that does not exist is wrong usage.
 */
int repo_range_trees(const struct repo *repo, struct arena *arena, const char *range,
                     struct repo_trees *trees, struct error *err);

/* Unlike repo_list_changes, these two count a submodule and a file's mode. They run git. */
int repo_range_changes(const struct repo *repo, struct arena *arena, const struct repo_trees *trees,
                       struct repo_changes *changes, struct error *err);
int repo_staged_changes(const struct repo *repo, struct arena *arena, struct repo_changes *changes,
                        struct error *err);

/* Every file that the next commit would hold. It runs git. */
int repo_staged_files(const struct repo *repo, struct arena *arena, struct strings *paths,
                      struct error *err);

#endif
