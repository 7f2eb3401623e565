/*
 * The debug-loops analyzer finds where debugging got stuck. An attempt is one try at making a test
 * pass, from a transcript, a gate or a test run (attempts.c). Failures of one test in a row are a
 * streak, and a streak in which the rule of analyze/policy/loop.h says "stuck" is a loop
 * (streaks.c). The report says what the loops cost and what another threshold would have done
 * (report.c). `check loop` asks whether one is under way now (check.c).
 */
#ifndef ANALYZE_DEBUG_LOOPS_DEBUG_LOOPS_H
#define ANALYZE_DEBUG_LOOPS_DEBUG_LOOPS_H

#include "analyze/analysis.h"
#include "analyze/policy/loop.h"
#include "model/dataset.h"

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
    int64_t passing;    /* other tests; at most 0 if not known */
    bool starts_anew;   /* its failure is no retry of the one before */
};

struct attempts {
    ARRAY(struct attempt);
};

/* It lasts until a pass, another test's failure, progress, or a pause as long as the window. */
struct streak {
    ARRAY(const struct attempt *) failures;
    const char *name; /* of its test, to show */
    const struct attempt *first;
    const struct attempt *last;
    const struct attempt *stuck; /* at which the rule first said so; NULL if it never did */
    const struct attempt *pass;  /* the next of that test, however late; may be NULL */
    const char *thread;          /* may be NULL */
    struct loop_count count;     /* after the last failure */
    int64_t most_passing;
    bool has_cycled;
    bool is_wanted;     /* as one of its failures is */
    bool is_superseded; /* another failure followed in its stream */
    int64_t end_ms; /* the pass if it followed directly, else the last failure; may be UNKNOWN */
    int64_t duration_ms; /* from the first failure to that */
    bool ends_in_pass;
    const struct running_costs *costs; /* of its thread, for the report to fill in */
};

struct streaks {
    ARRAY(struct streak *);
};

struct debugging {
    struct loop_rule rule;
    int64_t least;               /* the fewest failures running that are worth a look */
    struct attempts attempts;    /* by time */
    struct streaks streaks;      /* the wanted ones, by their first failure, each from one source */
    const struct streak *latest; /* that of the last failure, however short; may be NULL */
};

/* Between those times, both included, which may be UNKNOWN. Sets `rule` and `least` too. */
int attempts_load(const struct analysis *analysis, int64_t from_ms, int64_t to_ms,
                  struct debugging *debugging, struct error *err);

/* Whether the report, or the retrospective, is about it. */
bool attempt_is_wanted(const struct analysis *analysis, const struct attempt *attempt);

extern const char *const attempt_source_keys[SOURCE_COUNT];

void streaks_find(const struct analysis *analysis, struct debugging *debugging);

/* UNKNOWN if either time is. */
int64_t time_between(int64_t from_ms, int64_t to_ms);

/* "test_b failed 5 times running in 18 min" */
const char *loop_headline(struct arena *arena, const struct streak *loop);

/* What the errors say of it, as a sentence; NULL if they are not recorded. */
const char *loop_cause(struct arena *arena, const struct streak *loop);

/* Cites its first failure and the one that made it stuck. */
void loop_cite(const struct analysis *analysis, struct finding *finding, const struct streak *loop);

void loop_fill_row(const struct analysis *analysis, struct row *row, const struct streak *loop);

#endif
