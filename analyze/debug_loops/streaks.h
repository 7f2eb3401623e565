/* One test failing again and again. A streak in which the rule says "stuck" is a loop. */
#ifndef ANALYZE_DEBUG_LOOPS_STREAKS_H
#define ANALYZE_DEBUG_LOOPS_STREAKS_H

#include "analyze/debug_loops/attempts.h"

struct outlay {
    int64_t tokens; /* UNKNOWN without the thread's requests */
    double usd;     /* of those that have a price */
};

/* It lasts until a pass, another test's failure, or a pause as long as the window. */
struct streak {
    ARRAY(const struct attempt *) failures;
    const struct attempt *first;
    const struct attempt *last;
    const struct attempt *stuck; /* at which the rule first said so; NULL if it never did */
    const struct attempt *pass;  /* the next of that test, however late; may be NULL */
    const char *thread;          /* may be NULL */
    struct loop_count count;     /* after the last failure */
    bool has_cycled;
    bool is_superseded; /* another failure followed in its stream */
    int64_t end_ms; /* the pass if it followed directly, else the last failure; may be UNKNOWN */
    bool ends_in_pass;
    struct outlay spend; /* from the first failure to the end; for the report to fill in */
};

struct streaks {
    struct streak **items;
    size_t count;
    size_t capacity;
};

struct debugging {
    struct loop_rule rule;
    struct attempts attempts; /* by time */
    struct streaks streaks;   /* the wanted ones, by their first failure, each from one source */
};

struct loop_rule debugging_rule(const struct settings *settings);

/* From the attempts between those times, which may be UNKNOWN. */
int debugging_load(const struct analysis *analysis, int64_t from_ms, int64_t to_ms,
                   struct debugging *debugging, struct error *err);

/* UNKNOWN if either time is. */
int64_t time_between(int64_t from_ms, int64_t to_ms);

/* From the first failure to the end. */
int64_t streak_duration_ms(const struct streak *streak);

#endif
