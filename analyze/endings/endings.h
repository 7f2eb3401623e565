/*
 * How work ended, for every analyzer. load.c picks the failures from all endings and settles which
 * are over, causes.c gives each its cause, and words.c puts them into a finding.
 */
#ifndef ANALYZE_ENDINGS_ENDINGS_H
#define ANALYZE_ENDINGS_ENDINGS_H

#include <math.h>

#include "analyze/analysis.h"
#include "analyze/policy/status.h"
#include "base/timestamp.h"
#include "model/dataset.h"

enum {
    MOST_FAILURES_NAMED = 4
};

struct cause {
    const char *name;
    const char *label;
    const char *clause; /* follows "failed" */
    bool has_variants;  /* errors with different words need different fixes */
    const char *fix;
};

/* A row of the view `ending`, and what follows from it. */
struct ending {
    struct place place; /* its time is that of the end, where that is recorded */
    const char *kind;
    const char *task; /* may be NULL, like all text below */
    const char *epic;
    const char *parent;
    const char *thread;
    const char *status;
    const char *recorded_cause;
    const char *detail;
    const char *cut_off; /* how its last agent call ended, if badly */
    int64_t end_ms;
    int64_t lost_ms;
    int64_t recovered_ms;
    bool is_unattended;

    bool is_success;
    bool has_parts;            /* an epic run with attempts, or an attempt with runs that ended */
    bool has_failed_part;      /* an attempt that says all that there is to say */
    const struct cause *cause; /* NULL unless it failed or lost time */

    /* Only for failures. */
    const char *group; /* the same for those of one project with the same cause and error */
    double cost_usd;   /* NAN if unknown */
    int64_t resolved;  /* UNKNOWN if a success is recorded that may have come before or after */
    bool is_overtaken; /* the work was tried again, and got past this error */
    bool has_good_run; /* a later try at it has begun well, finished or not */
    bool is_one_off;   /* a run that was cut off, while later ones like it succeeded */
    bool is_minor;     /* one without a task, while only earlier ones succeeded */
    const struct finding *told_by; /* the finding about its story */
};

struct endings {
    struct ending **items;
    size_t count;
    size_t capacity;
};

struct failures {
    struct endings all;       /* oldest first on each clock */
    struct endings failed;    /* newest first, the undated last */
    struct endings recovered; /* runs that lost time, but are no failure */
    struct map last_of_task;  /* by project_key: its last failure */
    struct map by_id;
};

/* The sum of those that are known. */
static inline double dollars_sum(double a, double b)
{
    return isnan(a) || isnan(b) ? fmax(a, b) : a + b;
}

/* Fills analysis->failures, once, with those of all projects and times. */
int failures_load(struct analysis *analysis, struct error *err);

/* Those of the list that lie in the analysis's project, and in its focus or period. */
struct endings failures_in_view(const struct analysis *analysis, const struct endings *list);

/* Whether the task is still failed, for a cause that its project has mended on no other task. */
bool failure_is_new(const struct analysis *analysis, const char *project, const char *task);

const struct cause *cause_find(const struct analysis *analysis, const struct ending *ending);
bool cause_is(const struct cause *cause, const char *name);

/* The task, or else the epic or the run. */
const char *failure_name(struct arena *arena, const struct ending *failure);
struct strings failures_names(struct arena *arena, const struct endings *failures);

/* "on a rate limit", with the start of its error where the cause alone says too little. */
const char *failure_clause(struct arena *arena, const struct ending *failure);

/* Whether a finding about a limit on turns or time accounts for it. */
const struct finding *failure_limit_finding(const struct analysis *analysis,
                                            const struct ending *failure);

/* Gives the finding the cause, fix and cost of failures of one group, which are newest first. */
void failures_explain(const struct analysis *analysis, struct finding *finding,
                      const struct endings *group);

/* "It happened 3 times in 2 tasks, first on 2026-03-01 and last on 2026-03-09." */
const char *failures_recurrence(struct arena *arena, const struct endings *group);

void failure_cite(const struct analysis *analysis, struct finding *finding,
                  const struct ending *failure);
void failure_fill_row(struct row *row, const struct ending *failure);

#endif
