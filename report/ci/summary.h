/* The job summary of GitHub Actions. */
#ifndef REPORT_CI_SUMMARY_H
#define REPORT_CI_SUMMARY_H

#include "base/error.h"
#include "report/format.h"

/* Appends to a step's summary as much as GitHub will still take, which may be nothing. */
int summary_append(const struct report *report, const char *path, struct error *err);

#endif
