/* What a report does not say: the commit, branch and scope of its run. */
#ifndef INGEST_JUNIT_CONTEXT_H
#define INGEST_JUNIT_CONTEXT_H

#include "ingest/import.h"

/* Each is NULL or UNKNOWN where nothing tells. */
struct run_context {
    const char *commit;
    const char *branch;
    const char *scope;
    const char *changed_files; /* a canonical list */
    int64_t flag_time_ms;
    int64_t pull_request; /* 0 where nothing tells */
};

/* From the flags, else from the side file. Fails if there is a side file and it is broken. */
int context_read(struct run_context *context, struct import *import, struct error *err);

/* Fills the gaps from the report's `commit` property, which may be NULL, and then from CI. */
void context_complete(struct run_context *context, struct import *import, const char *property);

/* What the commit would bring to the default branch, which outlives the commit; or NULL. */
const char *context_patch(const struct run_context *context, struct import *import);

void context_apply(const struct run_context *context, struct fact *run);

#endif
