/*
 * The waste analyzer says where a project's money went for nothing: into rebuilding the prompt
 * cache, into a context that is compacted too late, into tool errors that recur across sessions,
 * and into a context at the start that has stepped up. Each part finds its loss and its fix.
 * The savings overlap, so they are ranked in one list and never added up.
 */
#ifndef ANALYZE_WASTE_WASTE_H
#define ANALYZE_WASTE_WASTE_H

#include "analyze/threads/threads.h"

/* The study of one project. */
struct waste {
    struct analysis *analysis;
    const char *project;
    const struct threads *threads; /* of all projects */
    double cost_usd;               /* of its requests in the period */
    struct section *section;
    json_t *metrics; /* its object in metrics.waste.projects[] */
};

int waste_study_rebuilds(const struct waste *waste, struct error *err);
int waste_study_window(const struct waste *waste, struct error *err);
int waste_study_tool_errors(const struct waste *waste, struct error *err);
int waste_study_start(const struct waste *waste, struct error *err);

#endif
