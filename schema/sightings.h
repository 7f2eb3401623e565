/* When each finding was seen, and how it stood at the last gate. */
#ifndef SCHEMA_SIGHTINGS_H
#define SCHEMA_SIGHTINGS_H

#include "base/map.h"
#include "schema/query.h"

struct sighting {
    const char *id;
    const char *analyzer;
    const char *project;
    int64_t first_seen_ms;
    int64_t last_seen_ms;
    int64_t gate_severity; /* UNKNOWN if it could not fail a build */
};

struct sightings {
    ARRAY(struct sighting *) all;
    struct map by_id;
};

int sightings_load(sqlite3 *db, struct arena *arena, struct sightings *sightings,
                   struct error *err);

/* Stores all of them or none. The span between first and last seen only ever grows. */
int sightings_save(sqlite3 *db, const struct sightings *sightings, struct error *err);

#endif
