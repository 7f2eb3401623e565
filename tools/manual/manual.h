/* The parts of the man page and of the bash completion that come from the program's tables. */
#ifndef MANUAL_H
#define MANUAL_H

#include "base/arena.h"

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
