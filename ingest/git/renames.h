/* Stories whose key a commit changed. The fact under the new key takes over from the old one. */
#ifndef INGEST_GIT_RENAMES_H
#define INGEST_GIT_RENAMES_H

#include "ingest/git/stretch.h"

/* Those of one project. Zero all but the arena. */
struct renames {
    struct arena *arena;
    bool is_loaded;
    struct map heirs;    /* by a key that is no longer used: the one that followed it */
    struct map times_ms; /* by key: when it was last given up */
};

int renames_load(struct renames *renames, const struct branch *branch, struct error *err);

/* The key that the story has now. */
const char *renames_current(const struct renames *renames, const char *key);

/* Fills `renamed` of the later version, which was committed at that time, and moves the facts. */
int renames_follow(struct renames *renames, const struct branch *branch,
                   const struct version *earlier, struct version *later, int64_t time_ms,
                   struct error *err);

/* The same for a key that changed where git shows nothing: in an ignored file, or by an amend. */
int renames_catch_up(struct renames *renames, const struct branch *head, const char *path,
                     struct version *now, int64_t time_ms, struct error *err);

#endif
