/* Reading debrief.yml. */
#ifndef CLI_CONFIG_H
#define CLI_CONFIG_H

#include "cli/options.h"
#include "model/settings.h"

/*
 * Reads settings->config_path. Keys that are also options fill the arguments that are still
 * empty, and the others go straight into the settings. `shown` names the file in messages.
 */
int config_read(struct settings *settings, struct arguments *arguments, struct arena *arena,
                const char *shown, struct error *err);

/* Frees what config_read put into the settings outside the arena. */
void config_release(struct settings *settings);

#endif
