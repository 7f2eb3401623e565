/* The severities of review issues. */
#ifndef INGEST_FORMATS_SEVERITIES_H
#define INGEST_FORMATS_SEVERITIES_H

/* The worst first, so that P0 is at 0. It ends with NULL and leaves out "unknown". */
static const char *const issue_severities[] = { "critical", "high", "medium", "low", NULL };

#endif
