/* The analyzers. To add one, write a function like these and give it a row in analyze.c. */
#ifndef ANALYZE_ANALYZERS_H
#define ANALYZE_ANALYZERS_H

#include "analyze/analysis.h"

enum retro_part {
    RETRO_LEFT_OUT, /* it judges the workflow as a whole */
    RETRO_BUILT_IN,
    RETRO_FOCUSED, /* it keeps to the analysis's focus */
    RETRO_DATED    /* it is run on the epic's dates */
};

struct analyzer {
    const char *name;
    int (*run)(struct analysis *analysis, struct error *err);
    const char *needs; /* what it works from, to follow "needs" */
    enum retro_part in_retro;
};

extern const struct analyzer analyzers[];
extern const size_t analyzer_count;

int analyze_turn_limits(struct analysis *analysis, struct error *err);
int analyze_epics(struct analysis *analysis, struct error *err);
int analyze_failures(struct analysis *analysis, struct error *err);
int analyze_reviews(struct analysis *analysis, struct error *err);
int analyze_usage(struct analysis *analysis, struct error *err);
int analyze_sessions(struct analysis *analysis, struct error *err);
int analyze_delegation(struct analysis *analysis, struct error *err);
int analyze_context(struct analysis *analysis, struct error *err);
int analyze_waste(struct analysis *analysis, struct error *err);
int analyze_test_selection(struct analysis *analysis, struct error *err);
int analyze_debug_loops(struct analysis *analysis, struct error *err);
int analyze_planning(struct analysis *analysis, struct error *err);

/* Notes that an analysis was not made, and what it would take. */
void analyzer_add_gap(const struct analyzer *analyzer, struct results *results);

#endif
