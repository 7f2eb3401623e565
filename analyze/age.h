/* How old findings are, measured from their project's last recorded activity. */
#ifndef ANALYZE_AGE_H
#define ANALYZE_AGE_H

#include "analyze/analysis.h"

/* Gives each finding its age, and turns failures that have not recurred into history. */
int age_findings(const struct analysis *analysis, struct error *err);

#endif
