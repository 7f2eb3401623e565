/* Checking the options of a call and turning them into settings. */
#ifndef CLI_SETTLE_H
#define CLI_SETTLE_H

#include "cli/invocation.h"

/* Fills in everything from the parsed arguments and the config. */
int settle_invocation(struct invocation *invocation, bool reads_config, struct error *err);

#endif
