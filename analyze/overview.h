/* What stands around the analyzers' results: ages, links, verdict, projects and sources. */
#ifndef ANALYZE_OVERVIEW_H
#define ANALYZE_OVERVIEW_H

#include "analyze/analysis.h"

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
