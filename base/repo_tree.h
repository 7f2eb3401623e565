/* Finding files in a commit as a checkout would, through symbolic links. */
#ifndef BASE_REPO_TREE_H
#define BASE_REPO_TREE_H

#include "base/repo.h"

struct tree_commit {
    git_oid id;
    git_oid tree;
    git_oid parent; /* the first; zero if there is none */
    int64_t time_ms;
    bool is_root; /* and not just the edge of a shallow clone */
};

enum tree_kind {
    TREE_NOTHING,
    TREE_FILE,
    TREE_FOLDER,
    TREE_LINK
};

struct tree_item {
    const char *path; /* from the top, without links */
    git_oid id;       /* zero if there is nothing at the path */
    enum tree_kind kind;
};

struct tree_items {
    struct tree_item *items;
    size_t count;
    size_t capacity;
};

struct tree {
    git_repository *git;
    git_tree *top;
    struct arena *arena;
    struct tree_items seen; /* all that the answers so far depend on */
    bool has_failed;        /* an object is missing, as in a partial clone */
};

/* These leave the commit as it is, and give false, if there is none to read. */
bool tree_commit_head(const struct repo *repo, struct tree_commit *commit);
bool tree_commit_step_back(const struct repo *repo, struct tree_commit *commit);

/* May be NULL. */
const char *tree_commit_subject(const struct repo *repo, struct arena *arena,
                                const struct tree_commit *commit);

/* Closing leaves `seen` and `has_failed`. */
struct tree tree_open(const struct repo *repo, struct arena *arena, const git_oid *id);
void tree_close(struct tree *tree);

/* The path is given from the folder. One that leaves the repository finds nothing. */
struct tree_item tree_find(struct tree *tree, const char *folder, const char *path);

/* What is in a folder that was found, with links followed. */
struct tree_items tree_list(struct tree *tree, const struct tree_item *folder);

/* NULL if it cannot be read. */
const char *tree_text(struct tree *tree, const git_oid *id);

/* Whether it gives the same answers as the tree in which these were seen. */
bool tree_agrees_with(const struct tree *tree, const struct tree_items *seen);

#endif
