/* Changes that no longer hold, because they were undone or their commit is gone. */
#ifndef INGEST_GIT_WITHDRAWN_H
#define INGEST_GIT_WITHDRAWN_H

#include "ingest/git/versions.h"

#define WITHDRAWN_SQL(condition)                                              \
    "SELECT id, source_file, fact_type, fact, field, observed_ms FROM change" \
    " WHERE " condition " AND project = :project AND source_file IS NOT NULL" \
    " AND fact_type IN ('epic', 'task') AND fact IS NOT NULL AND field IS NOT NULL ORDER BY 2, 1"

/*
 * Drops the changes of a WITHDRAWN_SQL, but for those that this import has told again, and closes
 * the query. The values that they had set give way to those of the working copy.
 */
int withdrawn_drop(const struct versions *versions, const struct branch *head, struct query *query,
                   struct error *err);

#endif
