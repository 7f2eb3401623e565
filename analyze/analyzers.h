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

/* ---- What stands around their results: ages, links, verdict, projects and sources ---- */

/* Gives each finding its age, and turns failures that have not recurred into history. */
int age_findings(const struct analysis *analysis, struct error *err);

/* Gives a `url` on GitHub or GitLab to each commit, and to each file that is as HEAD has it. */
void links_add(const struct analysis *analysis);

/* The findings must be ranked. */
void overview_add_verdict(const struct analysis *analysis);

/* Names the projects and the window. */
const char *overview_scope(const struct analysis *analysis);

int overview_add_sources(struct analysis *analysis, struct error *err);

/* Where the report has several, puts the project before each title that does not name it yet. */
void projects_name_in_titles(const struct analysis *analysis);

/* Puts a section first, and adds metrics, if the report has several. Findings must be ranked. */
int projects_publish(struct analysis *analysis, struct error *err);

#endif
