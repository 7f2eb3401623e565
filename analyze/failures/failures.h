/* The failures analyzer says why work failed: in findings, in its section and in `debrief why`. */
#ifndef ANALYZE_FAILURES_FAILURES_H
#define ANALYZE_FAILURES_FAILURES_H

#include "analyze/endings/endings.h"
#include "model/dataset.h"

/* The failures are newest first. */
void failures_add_findings(struct analysis *analysis, const struct endings *failed);

void failure_fill_row(struct row *row, const struct ending *failure);

#endif
