/* Which repository and project a file or folder belongs to. Safe to use from several threads. */
#ifndef INGEST_ORIGIN_H
#define INGEST_ORIGIN_H

#include <pthread.h>

#include "base/map.h"
#include "base/repo.h"
#include "model/settings.h"
#include "schema/repositories.h"

struct origin {
    struct repo *repo; /* the one it lies in, or NULL */
    const char *top;   /* what paths are shown from */
    const char *project;
};

struct origins {
    const struct settings *settings;
    struct repositories *known;
    pthread_mutex_t lock; /* also guards every use of a repository while threads run */
    struct arena arena;
    struct map by_folder;
    ARRAY(struct origin *) repositories;
    struct origin *fallback;
    struct map workplaces;
    bool is_finding_workplace;
};

void origins_init(struct origins *origins, const struct settings *settings,
                  struct repositories *known);
void origins_free(struct origins *origins);

/* For an absolute folder. With NULL, or outside any repository, that of --repo or of here. */
const struct origin *origins_find(struct origins *origins, const char *folder);

/*
 * The origin of an agent's working folder, which may be gone or another machine's, else that of
 * the repo_identity that it recorded. NULL if neither tells. *is_ours says whether it is the
 * repository of --repo or of here, or one of its worktrees or clones.
 */
const struct origin *origins_find_workplace(struct origins *origins, const char *cwd,
                                            const char *identity, bool *is_ours);

/*
 * Where that gives NULL: a project named after the folder, or after the checkout whose worktree
 * it is. It is `near`, the file's own origin, if the path names that project or none.
 */
const struct origin *origins_guess_workplace(struct origins *origins, const char *cwd,
                                             const struct origin *near);

/* Takes the lock, and gives the origin's repository, else that of --repo or of here, or NULL. */
const struct repo *origins_lock_repo(struct origins *origins, const struct origin *origin);
void origins_unlock(struct origins *origins);

/* The full hash for a short one, if the origin's repository has it; else the hash as given. */
const char *origins_resolve_commit(struct origins *origins, const struct origin *origin,
                                   struct arena *arena, const char *hash);

/* For an absolute path, or NULL. */
enum repo_file_state origins_file_state(struct origins *origins, const struct origin *origin,
                                        const char *path);

#endif
