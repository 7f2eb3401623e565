/* The instruction files in the report, against their targets. */
#ifndef ANALYZE_CONTEXT_INSTRUCTIONS_H
#define ANALYZE_CONTEXT_INSTRUCTIONS_H

#include "analyze/context/context.h"
#include "analyze/tokens/instruction_files.h"

void context_report_instructions(struct context_report *report);

#endif
