/*
 * One night's look at the results: what is news, given what earlier nights have told. A notice is
 * the stored memory of one finding, source of facts or problem of the job. Tonight's results are
 * held against the notices, and what differs goes into the digest.
 */
#ifndef ANALYZE_NIGHTLY_WATCH_H
#define ANALYZE_NIGHTLY_WATCH_H

#include "analyze/analysis.h"
#include "model/digest.h"
#include "model/results.h"
#include "model/settings.h"
#include "schema/memory.h"

struct watch {
    sqlite3 *db;
    const struct settings *settings;
    struct results *results;
    struct arena *arena; /* that of the results */
    const char *scope;   /* the project that the job is narrowed to, or "" */
    struct notices findings;
    struct notices sources;
    struct notices problems;
    struct digest digest;
    struct analysis analysis; /* only for failures_load */
    struct error failure;     /* of a query, whose answer then counts for nothing */
};

/* Fills the digest with the news of findings and sources. Stores nothing. */
int watch_begin(struct watch *watch, sqlite3 *db, const struct settings *settings,
                struct results *results, struct error *err);

/* Adds a problem of the job itself to the digest, unless one with this key has been told. */
void watch_add_problem(struct watch *watch, const char *key, const char *text);

/* Stores tonight's line of the index. */
int watch_record_night(struct watch *watch, struct error *err);

/* Stores that the digest has been told. */
int watch_commit(struct watch *watch, struct error *err);

/* The index page. `reports` maps each date whose report is kept to its link. */
int watch_make_index(const struct watch *watch, const struct map *reports, struct results *index,
                     struct error *err);

/* The parts of watch_begin. */
void watch_findings(struct watch *watch);
void watch_sources(struct watch *watch);
bool watch_is_due(struct watch *watch, const struct finding *finding, int64_t firm_since_ms);

/* With :project, :time and :now bound. Close it into `failure`. */
struct query watch_query(const struct watch *watch, const char *sql, const char *project,
                         int64_t time_ms);

/* The later days from Monday to Friday on which the project was at work. */
int64_t watch_working_days(struct watch *watch, const char *project, int64_t since_ms);

#endif
