/* Questions about named commits. A repository or a revision may be NULL, and the answer is no. */
#ifndef BASE_REPO_REVISION_H
#define BASE_REPO_REVISION_H

#include "base/repo.h"

/* Whether the revision names a commit; if so, and `tree` is not NULL, it is set to its tree. */
bool repo_has_commit(const struct repo *repo, const char *revision, git_oid *tree);

/* Whether the first commit is the second or comes before it. False if git cannot tell. */
bool repo_precedes(const struct repo *repo, const char *earlier, const char *later);

/* The branch that origin/HEAD points to, or NULL. */
const char *repo_default_of_origin(const struct repo *repo, struct arena *arena);

#endif
