/* What a job needs when nobody has logged in: an environment, and the place to itself. */
#ifndef CLI_NIGHTLY_UNATTENDED_H
#define CLI_NIGHTLY_UNATTENDED_H

#include "base/error.h"

/* Gives HOME and PATH their usual values where a scheduler has left them out. */
void unattended_fill_environment(void);

/*
 * Waits a little for the lock. *descriptor is -1 if another copy keeps it. The lock goes with the
 * descriptor, and so with the process, however that ends.
 */
int unattended_lock(const char *path, int *descriptor, struct error *err);

#endif
