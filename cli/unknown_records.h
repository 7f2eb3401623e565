/* Records of types that no importer knows, summed over a run: an agent's format may have changed.
 */
#ifndef CLI_UNKNOWN_RECORDS_H
#define CLI_UNKNOWN_RECORDS_H

#include "ingest/ingest.h"

/* Says one line, if there are any. */
void unknown_records_tell(struct arena *arena, const struct ingest_summary *summary);

/* A new array of {format, type, count, files}. */
json_t *unknown_records_json(const struct ingest_summary *summary);

#endif
