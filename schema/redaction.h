/* The one redaction that every fact passes on its way into a database. */
#ifndef SCHEMA_REDACTION_H
#define SCHEMA_REDACTION_H

#include "base/map.h"
#include "schema/fact.h"

/*
 * Tells whether the fact changed. It then points into the arena. Names recur from fact to fact, so
 * those without a secret are remembered in the map, which grows in the same arena.
 */
bool fact_redact(struct fact *fact, struct arena *arena, struct map *clean_names);

#endif
