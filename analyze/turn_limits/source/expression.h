/* Finding the expression that a name is given. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_EXPRESSION_H
#define ANALYZE_TURN_LIMITS_SOURCE_EXPRESSION_H

#include "analyze/turn_limits/source/tokens.h"

/* Up to the comma, bracket or line end that closes it. May be empty. */
struct token_span expression_at(const struct token *first);

/* The value in `name = value`, `name: value`, `name: type = value` and the like. Else empty. */
struct token_span expression_assigned_to(const struct token *name);

struct branches {
    struct token_span then;
    struct token_span otherwise;
};

/* Of `a if c else b`, `c ? a : b` or `c && a || b`. Both are empty for any other expression. */
struct branches expression_branches(struct token_span expression);

#endif
