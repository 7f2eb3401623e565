/* Taking back a `replaces`: a commit can return after a reset, and a story's key be used again. */
#ifndef SCHEMA_REVIVAL_H
#define SCHEMA_REVIVAL_H

#include "schema/query.h"

/* From now on a fact with this id is stored again. */
int revival_allow(sqlite3 *db, const char *type, const char *project, const char *id,
                  struct error *err);

#endif
