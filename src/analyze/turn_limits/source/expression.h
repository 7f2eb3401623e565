/* Finding the value that a name is given, and working out its number. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_EXPRESSION_H
#define ANALYZE_TURN_LIMITS_SOURCE_EXPRESSION_H

#include "analyze/turn_limits/source/tokens.h"

struct quantity {
    int64_t number;               /* may be UNKNOWN, like the cap */
    int64_t cap;                  /* the smallest known argument of a min() */
    bool is_fallback;             /* the number applies only if nothing else is given */
    const struct token *source;   /* the name that it is read from, or NULL */
    const struct token *constant; /* where the number or cap is defined, if it has a name */
};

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

/* Constants are looked up in the file. */
struct quantity expression_evaluate(struct token_span file, struct token_span expression);

#endif
