/* The import's warnings, as problems that the digest tells once. */
#ifndef CLI_NIGHTLY_PROBLEMS_H
#define CLI_NIGHTLY_PROBLEMS_H

#include "analyze/nightly/watch.h"
#include "ingest/ingest.h"

void problems_add_import(struct watch *watch, const struct ingest_summary *summary);

#endif
