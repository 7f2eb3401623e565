/*
 * The waste analyzer says where a project's money went for nothing: into rebuilding the prompt
 * cache, into a context that is compacted too late, into tool errors that recur across sessions,
 * and into a context at the start that has stepped up. Each part finds its loss and its fix.
 * The savings overlap, so they are ranked in one list and never added up.
 */
#ifndef ANALYZE_WASTE_WASTE_H
#define ANALYZE_WASTE_WASTE_H

#include "analyze/stats/stats.h"
#include "analyze/threads/threads.h"
#include "model/dataset.h"

#define IN_PERIOD "(:since IS NULL OR time_ms >= :since) AND (:until IS NULL OR time_ms < :until)"

/* The study of one project. */
struct waste {
    struct analysis *analysis;
    struct arena *arena; /* the analysis' own */
    const char *project;
    double cost_usd;                     /* of its requests in the period */
    const struct threads *threads;       /* of all projects */
    ARRAY(struct rebuild) rebuilds;      /* of all projects in the period, the costliest first */
    ARRAY(struct recurring) tool_errors; /* likewise */
    struct section *section;             /* is shown only for the most expensive projects */
    json_t *metrics;                     /* its object in metrics.waste.projects[] */
};

/* What a fix would have saved. */
struct session_saving {
    double usd;
    struct interval interval; /* 95%, over sessions; NAN with too few of them */
};

/* Whether the thread is the project's, and made a request in the period. */
bool waste_covers(const struct waste *waste, const struct thread *thread);

/* A zeroed amount for each thread, by its index. */
double *waste_thread_amounts(const struct waste *waste);
struct session_saving waste_sum_sessions(const struct waste *waste, const double *usd_by_thread);

/* Gives a finding its saving, and the rank and severity that follow. */
void waste_claim(const struct waste *waste, struct finding *finding, struct session_saving saving);

int waste_load_rebuilds(struct waste *waste, struct error *err);
double waste_study_rebuilds(const struct waste *waste); /* gives what they cost */
void waste_study_window(const struct waste *waste);
int waste_load_tool_errors(struct waste *waste, struct error *err);
void waste_study_tool_errors(const struct waste *waste);
void waste_study_start(const struct waste *waste);

#endif
