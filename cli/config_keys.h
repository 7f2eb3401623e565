/* The keys of debrief.yml. To add one, give it a row in config_keys.c. */
#ifndef CLI_CONFIG_KEYS_H
#define CLI_CONFIG_KEYS_H

#include "base/document.h"
#include "cli/config.h"

struct config {
    struct settings *settings;
    struct arguments *arguments;
    struct arena *arena;
    const char *shown;
    struct document document;
    struct error *err;
};

struct config_key;

typedef int config_reader(struct config *config, const struct config_key *key, json_t *value);

struct config_key {
    const char *path;
    config_reader *read;
    size_t target; /* an enum option_id, or the offset of a member of the settings */
};

extern const struct config_key config_keys[];
extern const size_t config_key_count;

#endif
