/* What the importers of YAML share. */
#ifndef INGEST_IMPORT_YAML_H
#define INGEST_IMPORT_YAML_H

#include "ingest/import.h"

/* The source as YAML, with a warning if it repeats a key. NULL on failure. */
json_t *import_yaml(struct import *import, struct error *err);

/*
 * Like import_put, but the named field counts as observed at an earlier time, so that it loses
 * a merge with anything observed since. UNKNOWN is the earliest of times.
 */
void import_put_with_stand_in(struct import *import, struct fact *fact, int64_t line,
                              const char *field_name, int64_t observed_ms);

#endif
