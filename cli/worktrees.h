/* One database for all the worktrees of a repository, so that none is blind and none takes it
 * along. */
#ifndef CLI_WORKTREES_H
#define CLI_WORKTREES_H

#include "cli/invocation.h"

/*
 * Unless a flag or variable names the database, it is the main checkout's. Those that linked
 * worktrees have in the same place are taken into it, and then renamed.
 */
int worktrees_share_database(struct invocation *invocation, struct error *err);

#endif
