/* What tool results added to the context, by kind. */
#ifndef ANALYZE_USAGE_TOOLS_H
#define ANALYZE_USAGE_TOOLS_H

#include "analyze/usage/request_index.h"
#include "analyze/usage/usage.h"

/* Fills the usage's tools and ratios. Nothing that it leaves there points into the scratch. */
int tools_load(const struct analysis *analysis, struct arena *scratch,
               const struct request_index *requests, struct usage *usage, struct error *err);

#endif
