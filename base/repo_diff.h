/* The files that differ between two trees of a repository. */
#ifndef BASE_REPO_DIFF_H
#define BASE_REPO_DIFF_H

#include "base/repo.h"

struct repo_change {
    const char *path; /* from the top; holds during the call */
    git_oid before;   /* zero if the file was added */
    git_oid after;    /* zero if it was deleted */
};

struct repo_changes {
    struct repo_change *items;
    size_t count;
    size_t capacity;
};

struct repo_diff {
    /* Whether to look at a file or into a folder. */
    bool (*wants)(void *context, const char *path, bool is_folder);
    int (*changed)(void *context, const struct repo_change *change, struct error *err);
    void *context;
};

/* Reports the files that differ between two trees. A zero id is the empty tree. */
int repo_diff(const struct repo *repo, const git_oid *before, const git_oid *after,
              const struct repo_diff *diff, struct error *err);

/* The same as a list, whose paths live in the arena. */
int repo_list_changes(const struct repo *repo, struct arena *arena, const git_oid *before,
                      const git_oid *after, struct repo_changes *changes, struct error *err);

struct strings repo_changed_paths(struct arena *arena, const struct repo_changes *changes);

/* Every file of a tree. */
int repo_list_files(const struct repo *repo, struct arena *arena, const git_oid *tree,
                    struct strings *paths, struct error *err);

#endif
