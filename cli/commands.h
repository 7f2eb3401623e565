/* The commands. Each returns -1 if it could not get to its end. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/invocation.h"

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    size_t least_operands;
    size_t most_operands;
    unsigned option_groups;
    int (*run)(struct invocation *invocation, struct error *err);
    const char *summary;
    const char *description;
    const char *example;
};

extern const struct command commands[];
extern const size_t command_count;

int command_run(struct invocation *invocation, struct error *err);
int command_ingest(struct invocation *invocation, struct error *err);
int command_analyze(struct invocation *invocation, struct error *err);
int command_report(struct invocation *invocation, struct error *err);
int command_why(struct invocation *invocation, struct error *err);
int command_sessions(struct invocation *invocation, struct error *err);
int command_show(struct invocation *invocation, struct error *err);
int command_retro(struct invocation *invocation, struct error *err);
int command_nightly(struct invocation *invocation, struct error *err);
int command_check(struct invocation *invocation, struct error *err);
int command_export(struct invocation *invocation, struct error *err);
int command_sql(struct invocation *invocation, struct error *err);
int command_init(struct invocation *invocation, struct error *err);

#endif
