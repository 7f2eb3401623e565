/* What tool results added to the context, by kind. */
#ifndef ANALYZE_USAGE_TOOLS_H
#define ANALYZE_USAGE_TOOLS_H

#include "analyze/usage/usage.h"

/* Fills the usage's tools and ratios. */
int tools_load(struct analysis *analysis, struct usage *usage, struct error *err);

#endif
