/* The parts of the man page and of the bash completion that come from the program's tables. */
#ifndef MANUAL_H
#define MANUAL_H

#include "base/arena.h"

/* A check, as the description of the `check` command gives it: "plan FILE: says no if...". */
struct check_entry {
    const char *name;
    const char *subject; /* "" if it takes none */
    const char *text;
};

struct check_entries {
    struct check_entry *items;
    size_t count;
    size_t capacity;
};

struct check_entries describe_checks(struct arena *arena);
struct strings describe_fact_types(struct arena *arena);

void man_title(struct arena *arena);
void man_commands(struct arena *arena);
void man_options(struct arena *arena);
void man_analyzers(struct arena *arena);
void man_formats(struct arena *arena);
void man_fact_types(struct arena *arena);
void man_config(struct arena *arena);
void man_config_keys(struct arena *arena);

/* Each prints the branches of a shell `case`, or a line of words. */
void bash_commands(struct arena *arena);
void bash_options(struct arena *arena);
void bash_values(struct arena *arena);
void bash_operands(struct arena *arena);

#endif
