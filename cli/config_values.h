/* Reading the value of a key of debrief.yml into the settings. */
#ifndef CLI_CONFIG_VALUES_H
#define CLI_CONFIG_VALUES_H

#include "cli/config_keys.h"

/* Plain values, in config_values.c. */
config_reader config_read_list;
config_reader config_read_paths;
config_reader config_read_text;
config_reader config_read_positive;
config_reader config_read_percent;
config_reader config_read_flag;
config_reader config_read_share;
config_reader config_read_option;
config_reader config_read_path_option;

/* Values with parts, in config_compounds.c. */
config_reader config_read_costs;
config_reader config_read_command_patterns;
config_reader config_read_cause_patterns;
config_reader config_read_limit_bindings;
config_reader config_read_acceptances;
config_reader config_read_modules;
config_reader config_read_also;
config_reader config_read_full_on;
config_reader config_read_prices;

/* The member of the settings that the key fills. */
void *config_setting(const struct config *config, const struct config_key *key);

/* Fails with "'name' must be expected", at the value's line. */
int config_reject(const struct config *config, const char *name, const json_t *value,
                  const char *expected);

/* A single value counts as a list of one. */
int config_take_texts(struct config *config, const struct config_key *key, const json_t *value,
                      struct strings *texts);

#endif
