/* The fixed cost of instructions in the report. */
#ifndef ANALYZE_CONTEXT_INSTRUCTIONS_REPORT_H
#define ANALYZE_CONTEXT_INSTRUCTIONS_REPORT_H

#include "analyze/context/context.h"
#include "analyze/context/instructions/gauges.h"

void instructions_report(struct context_report *report, const struct instructions *instructions);

/* Findings for what is over its target. */
void instructions_find_excess(struct analysis *analysis, const struct instructions *instructions);

#endif
