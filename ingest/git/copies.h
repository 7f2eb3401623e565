/* The copies of sessions that Entire's checkpoints hold, listed without reading any of them. */
#ifndef INGEST_GIT_COPIES_H
#define INGEST_GIT_COPIES_H

#include "base/repo.h"

struct copy_chunk {
    git_oid id;
    size_t size;
};

/* A session as far as it had got at one checkpoint. */
struct copy {
    const char *checkpoint;
    const char *session;
    const char *label; /* "ref:path", as `git show` takes it */
    int64_t time_ms;   /* may be UNKNOWN */
    ARRAY(struct copy_chunk) chunks;
    size_t size;
};

struct copies {
    ARRAY(struct copy) present; /* by session, and the longest first */
    int64_t missing;            /* the clone lacks a blob or a tree of them */
};

struct copies copies_find(const struct repo *repo, struct arena *arena);

/* Takes the session and the time from a metadata.json, where it has them. */
void copy_describe(struct copy *copy, struct arena *arena, const char *metadata, size_t length);

#endif
