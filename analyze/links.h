/* Links from evidence to the repository's pages on GitHub or GitLab. */
#ifndef ANALYZE_LINKS_H
#define ANALYZE_LINKS_H

#include "analyze/analysis.h"

/* Gives a `url` to each commit, and to each file that is as HEAD has it. */
void links_add(const struct analysis *analysis);

#endif
