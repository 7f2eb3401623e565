/* What lies around a token. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_SCOPE_H
#define ANALYZE_TURN_LIMITS_SOURCE_SCOPE_H

#include "analyze/turn_limits/source/tokens.h"

/* The members or tables that it is nested in, as "agents.reviewer"; "" if there are none. */
const char *scope_parents(struct arena *arena, const struct token *token, enum syntax syntax);

/* The classes, functions and calls that it lies in, judged by indentation, outermost first. */
const char *scope_blocks(struct arena *arena, const struct token *token);

/* Whether it is part of something that is only said: a log line, an error, a help text. */
bool scope_is_message(const struct token *token);

#endif
