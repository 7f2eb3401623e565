/* Ways to give a limit its value other than by assignment. A span is empty where one is not used.
 */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_IDIOMS_H
#define ANALYZE_TURN_LIMITS_SOURCE_IDIOMS_H

#include "analyze/turn_limits/source/tokens.h"

/* The word after a flag on a command line: `10`, `"$N"`, `${{ inputs.n }}` or `{n}`. */
struct token_span idiom_command_word(const struct token *first);

/* The `default` among the arguments that declare an option, or a last one that is a number. */
struct token_span idiom_declared_default(const struct token *flag);

/* The fallback that a name is read with, whatever it is then assigned to. */
struct token_span idiom_fallback(const struct token *name);

/* `coder: 50`, but not the bounds in a schema. */
bool idiom_is_numeric_member(const struct token *member);

/* `.max_turns(10)` */
bool idiom_is_builder_call(const struct token *name);

#endif
