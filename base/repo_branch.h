/* The default branch, and what other branches add to it. The repository may be NULL. */
#ifndef BASE_REPO_BRANCH_H
#define BASE_REPO_BRANCH_H

#include "base/repo_diff.h"

struct repo_trunk {
    const char *name;
    struct strings tips; /* empty if the clone has no such branch */
};

/* The hashes of origin's branch and of the local one, where they exist. */
struct strings repo_branch_tips(const struct repo *repo, struct arena *arena, const char *branch);

/* What origin/HEAD names, else main, master or trunk. */
struct repo_trunk repo_find_trunk(const struct repo *repo, struct arena *arena);

bool repo_is_on_trunk(const struct repo *repo, const struct repo_trunk *trunk, const char *commit);

/*
 * The hashes of the lines that were added, less those of the lines that were removed. Unlike git's
 * patch id it ignores the lines around, so it survives a merge, a squash and a rebase, and the sums
 * of several commits add up to that of their whole change.
 */
uint64_t repo_patch_sum(const struct repo *repo, const struct repo_changes *changes);

/* That sum as a hash_label, for all that the commit would bring to the trunk; or NULL. */
const char *repo_branch_patch(const struct repo *repo, struct arena *arena,
                              const struct repo_trunk *trunk, const char *commit);

#endif
