/* A git repository, read through libgit2 and never written. Not for two threads at once. */
#ifndef BASE_REPO_H
#define BASE_REPO_H

#include <git2.h>

#include "base/arena.h"
#include "base/error.h"

struct repo {
    git_repository *git;
    const char *top;      /* the top of the work tree, absolute */
    const char *name;     /* by its origin; the same for all its worktrees */
    const char *identity; /* repo_identity of its origin, or else of its git folder */
    bool has_origin;
};

/* The top of the work tree that the absolute path lies in, or NULL. Opens nothing. */
const char *repo_find_top(struct arena *arena, const char *path);

/* NULL if the folder is not the top of a readable repository. */
struct repo *repo_open(struct arena *arena, const char *top);
void repo_close(struct repo *repo);

/*
 * For a use of libgit2 without repo_open. It is started once and never shut down: built on
 * Mbed TLS, as in Debian 12, each start parses the system's certificates, and no option stops it.
 */
void repo_start_library(void);

/* Why repo_open fails for a folder that has a .git, as with SHA-256 or reftable; else NULL. */
const char *repo_open_problem(struct arena *arena, const char *top);

/* Whether it was cloned with a filter, so that it may lack blobs and trees. */
bool repo_is_partial(const struct repo *repo);

/* As it is configured, so it may hold a password. NULL if there is no origin. */
const char *repo_origin_url(struct arena *arena, git_repository *git);

/* "team/shop" for any way to write that repository's URL. NULL stays NULL. */
const char *repo_identity(struct arena *arena, const char *location);

/* The full hash that a revision or a short hash stands for, or NULL. */
const char *repo_resolve(const struct repo *repo, struct arena *arena, const char *revision);

/* The full names of its branches, then of its remote branches, then of its tags. */
struct strings repo_refs(const struct repo *repo, struct arena *arena);

/* The hashes that its branches, tags and each worktree's HEAD hold. A tag's may be its own. */
int repo_tips(const struct repo *repo, struct arena *arena, struct strings *tips,
              struct error *err);

enum repo_file_state {
    REPO_UNTRACKED,
    REPO_COMMITTED,
    REPO_MODIFIED
};

/* How a file of the work tree, given from the top, compares with HEAD. */
enum repo_file_state repo_file_state(const struct repo *repo, const char *path);

static inline bool repo_is_modified(const struct repo *repo, const char *path)
{
    return repo_file_state(repo, path) == REPO_MODIFIED;
}

/* The id of a file in a commit; zero if it is not there. */
git_oid repo_file_in(const git_commit *commit, const char *path);

/* Whether a committed file is larger than bounds.h allows. It is not loaded to find out. */
bool repo_blob_is_too_large(git_repository *git, const git_oid *id);

/* NULL if there is none yet. The caller frees it. */
git_commit *repo_head(const struct repo *repo);

const char *repo_hash(struct arena *arena, const git_oid *id);

/* Fails with the action and libgit2's last message. */
int repo_error(struct error *err, const char *action);

#endif
