/* What a database remembers of its reports: the findings seen, the nights, and what was told. */
#ifndef SCHEMA_MEMORY_H
#define SCHEMA_MEMORY_H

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

/* A line for each nightly report, which outlives the report. */
struct night {
    const char *date;
    int64_t errors; /* open ones, like the next */
    int64_t warnings;
    const char *news;    /* the digest's headline; NULL if there was none */
    const char *figures; /* the key figures as they were shown, as JSON: {label: value} */
};

struct nights {
    struct night *items;
    size_t count;
    size_t capacity;
};

/* Oldest first. The scope is a project, or "" for all. */
int nights_load(sqlite3 *db, struct arena *arena, const char *scope, struct nights *nights,
                struct error *err);

/* Replaces the line of that date, but keeps its news if there is none now. */
int nights_save(sqlite3 *db, const char *scope, const struct night *night, struct error *err);

/* What the nightly digest has told, so that it tells nothing twice. */
enum notice_state {
    NOTICE_UNTOLD,
    NOTICE_OPEN,     /* told, and not yet told to be over */
    NOTICE_FADED,    /* told, and then its evidence grew too weak for a finding */
    NOTICE_AGED,     /* told, and then it left the window */
    NOTICE_ACCEPTED, /* by the config */
    NOTICE_CLOSED,   /* told to be over */
    NOTICE_FORGOTTEN /* it is not stored again */
};

struct notice {
    const char *id;
    enum notice_state state;
    int64_t seen_ms; /* when it last held; of a source, the time of its newest fact */

    /* Of a finding. */
    const char *analyzer;
    const char *family; /* shared by the findings that may stand for one cause */
    const char *title;
    int64_t severity;   /* as it was last told, like the next */
    int64_t turn_limit; /* may be UNKNOWN */
    int64_t since_ms;   /* the start of the window in which it was last seen; may be UNKNOWN */
    bool is_firm;       /* when last seen, it was certain enough to alert */
    bool is_unsteady;   /* it came back soon after it was told to be over */

    int64_t deliveries; /* of a source: the nights on which it had something new */
};

struct notices {
    const char *kind; /* "finding", "source" or "problem" */
    ARRAY(struct notice *) all;
    struct map by_id;
};

/* Loads those of the kind that `notices` names. The scope is a project, or "" for all. */
int notices_load(sqlite3 *db, struct arena *arena, const char *scope, struct notices *notices,
                 struct error *err);

/* The notice with this id, which is added as untold if there is none. */
struct notice *notices_get(struct arena *arena, struct notices *notices, const char *id);

/* Replaces all of their kind. Call it within a transaction. */
int notices_save(sqlite3 *db, const char *scope, const struct notices *notices, struct error *err);

#endif
