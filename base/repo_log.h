/* Listing a repository's commits. */
#ifndef BASE_REPO_LOG_H
#define BASE_REPO_LOG_H

#include "base/repo.h"

struct repo_commit {
    git_oid id;
    git_oid tree;
    git_oid parent_tree; /* of the first parent; zero for a root or at a shallow clone's edge */
    int64_t time_ms;     /* when it was committed */
    int64_t authored_ms;
    int64_t depth;       /* orders the commits of one second: a child has the larger one */
    int64_t sequence_ms; /* from repo_walk: time_ms, or just after its parents' if that is later */
    bool is_root;        /* like the next, as it was made: also at a shallow clone's edge */
    bool is_merge;
    const char *subject;
};

struct repo_log {
    struct repo_commit *items;
    size_t count;
    size_t capacity;
};

struct repo_commit repo_describe(struct arena *arena, git_commit *commit);

/* Which commits to list. Revisions that do not exist are passed over. */
struct repo_range {
    struct strings tips;
    struct strings hidden; /* these and their ancestors are left out */
    int64_t since_ms;      /* stop at older commits; may be UNKNOWN */
};

/* Lists the commits of a range, newest first. */
int repo_log(const struct repo *repo, struct arena *arena, const struct repo_range *range,
             struct repo_log *log, struct error *err);

/* The hash of what the current branch pointed to at that time, going by first parents; or NULL. */
const char *repo_head_at(const struct repo *repo, struct arena *arena, int64_t time_ms);

#endif
