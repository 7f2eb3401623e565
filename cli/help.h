/* Help, built from the tables of commands and options. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/commands.h"

void help_print_overview(FILE *out);
void help_print_command(FILE *out, const struct command *command);

void help_print_rule(FILE *out, const struct rule *rule);

#endif
