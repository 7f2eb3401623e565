/* Telling one failure of a test from another without keeping its message. */
#ifndef INGEST_FORMATS_SIGNATURE_H
#define INGEST_FORMATS_SIGNATURE_H

#include "base/arena.h"

/* A hash of the first line of the message; NULL if that is blank. */
const char *failure_signature(struct arena *arena, const char *failure);

#endif
