/* Finding the file of each test case. */
#ifndef INGEST_JUNIT_LOCATE_H
#define INGEST_JUNIT_LOCATE_H

#include "ingest/formats/junit/report.h"
#include "ingest/import.h"

/* For each case its file from the repository's top, or NULL. The commit may be NULL. */
const char **junit_locate(struct import *import, const struct junit_report *report,
                          const char *commit);

#endif
