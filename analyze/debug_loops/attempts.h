/* Tries at making a test pass, from each source. */
#ifndef ANALYZE_DEBUG_LOOPS_ATTEMPTS_H
#define ANALYZE_DEBUG_LOOPS_ATTEMPTS_H

#include "analyze/analysis.h"
#include "analyze/policy/loop.h"

enum {
    SHORTEST_CYCLE = 3
};

/* Where two tell of the same loop equally well, the earlier one here is kept. */
enum attempt_source {
    SOURCE_TRANSCRIPT,
    SOURCE_RECORDED,
    SOURCE_TEST_RUN,
    SOURCE_COUNT
};

struct attempt {
    struct place place; /* of a test run, the run's */
    struct trial trial;
    enum attempt_source source;
    const char *task; /* may be NULL, like the next */
    const char *thread;
    const char *stream; /* the same for the attempts that follow one another */
    bool starts_anew;   /* its failure is no retry of the one before */
};

struct attempts {
    struct attempt *items;
    size_t count;
    size_t capacity;
};

/* Which attempts are wanted. */
struct attempt_filter {
    int64_t from_ms; /* both included; either may be UNKNOWN */
    int64_t to_ms;
    struct loop_rule rule;
};

/* The fewest failures running that are worth a look. */
int64_t attempts_least(const struct loop_rule *rule);

/* For the WHERE clause of a query from attempts_query. */
#define IN_FILTER "(:from IS NULL OR time_ms >= :from) AND (:to IS NULL OR time_ms <= :to)"

struct query attempts_query(const struct analysis *analysis, const struct attempt_filter *filter,
                            const char *sql);

/* Each appends to the list. A test run is an attempt only where it follows others closely. */
int attempts_load_recorded(const struct analysis *analysis, const struct attempt_filter *filter,
                           struct attempts *attempts, struct error *err);
int attempts_load_test_runs(const struct analysis *analysis, const struct attempt_filter *filter,
                            struct attempts *attempts, struct error *err);

/* Whether the report, or the retrospective, is about it. */
bool attempt_is_wanted(const struct analysis *analysis, const struct attempt *attempt);

const char *attempt_source_key(enum attempt_source source);

#endif
