/* Working out the number that an expression stands for. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_QUANTITY_H
#define ANALYZE_TURN_LIMITS_SOURCE_QUANTITY_H

#include "analyze/turn_limits/source/tokens.h"

struct quantity {
    int64_t number;               /* may be UNKNOWN, like the cap */
    int64_t cap;                  /* the smallest known argument of a min() */
    bool is_fallback;             /* the number applies only if nothing else is given */
    const struct token *source;   /* the name that it is read from, or NULL */
    const struct token *constant; /* where the number or cap is defined, if it has a name */
};

/* Constants are looked up in the file. */
struct quantity quantity_of(struct token_span file, struct token_span expression);

#endif
