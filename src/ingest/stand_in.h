/* A value that will do only until another source has a better one. */
#ifndef INGEST_STAND_IN_H
#define INGEST_STAND_IN_H

#include "ingest/import.h"

/*
 * Like import_put, but the named field counts as observed at an earlier time, so that it loses
 * a merge with anything observed since. UNKNOWN is the earliest of times.
 */
void import_put_with_stand_in(struct import *import, struct fact *fact, int64_t line,
                              const char *field_name, int64_t observed_ms);

#endif
