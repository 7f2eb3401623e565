/* The newest commits, at a cost that does not grow with the history behind. */
#ifndef BASE_REPO_WALK_H
#define BASE_REPO_WALK_H

#include "base/repo_log.h"

/*
 * Lists the newest commits behind the tips that are not behind a hidden one, each before its
 * parents. All are given by full hash; those that do not exist are passed over. Where a commit is
 * dated before its parent, some that should be hidden may be listed.
 */
int repo_walk(const struct repo *repo, struct arena *arena, const struct strings *tips,
              const struct strings *hidden, size_t most, struct repo_log *log, struct error *err);

struct repo_window {
    int64_t since_ms; /* may be UNKNOWN, like the next */
    int64_t until_ms; /* exclusive */
    size_t most;
};

/* The latest commits behind HEAD that have one parent, newest first. */
struct repo_log repo_latest(const struct repo *repo, struct arena *arena,
                            const struct repo_window *window);

#endif
