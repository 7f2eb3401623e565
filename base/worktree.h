/* How git links the work trees of a repository. This also holds for one that libgit2 cannot open.
 */
#ifndef BASE_WORKTREE_H
#define BASE_WORKTREE_H

#include "base/arena.h"

/* The top of the main checkout, or the git folder if there is none. Any other folder is its own. */
const char *worktree_main(struct arena *arena, const char *top);

/* The tops of the linked worktrees, as far as git remembers them; they may be gone. */
struct strings worktree_list(struct arena *arena, const char *top);

#endif
