/* The one redaction that every fact passes on its way into a database. */
#ifndef SCHEMA_REDACTION_H
#define SCHEMA_REDACTION_H

#include "schema/fact.h"

/* Tells whether the fact changed. It then points into the arena. */
bool fact_redact(struct fact *fact, struct arena *arena);

#endif
