/* Writing facts into the database, merged with what is there, and reading them back. */
#ifndef SCHEMA_STORE_H
#define SCHEMA_STORE_H

#include "schema/fact.h"
#include "schema/query.h"

struct store;

/* The database stays the caller's and must outlive the store. */
struct store *store_new(sqlite3 *db);

/* Drops what was not flushed, and leaves the transaction as it is. */
void store_free(struct store *store);

/* Starts a transaction unless one is open. */
int store_begin(struct store *store, struct error *err);
int store_commit(struct store *store, struct error *err);

/* Writes what is held back, without committing. */
int store_flush(struct store *store, struct error *err);

/*
 * Adds the fact, or merges it into the one with its identity. Needs a transaction. Queries may
 * not see the results of a test run until the commit.
 */
int store_put(struct store *store, const struct fact *fact, struct error *err);

/*
 * Merges the stored fact with that id into another, and removes it. `into` has the other's type,
 * project and id, and may hold more texts that overrule those of the removed one.
 */
int store_fold(struct store *store, const char *id, const struct fact *into, struct error *err);

/* Where checklist items have been seen (listings.h). It lives as long as the store. */
struct listings *store_listings(struct store *store);

/* How many facts were new to the database since store_new. */
int64_t store_added(const struct store *store);

/* The projects that have facts. */
int store_projects(sqlite3 *db, struct arena *arena, struct strings *projects, struct error *err);

/* Which facts to read. Each part may be NULL or UNKNOWN. */
struct fact_filter {
    const char *project;
    int64_t since_ms;
    int64_t until_ms; /* exclusive */
    /* These two let in facts that began before `since_ms`. */
    int64_t observed_since_ms;
    int64_t changed_after_export; /* its number: see exports.h */
};

typedef void fact_visitor(void *context, const struct fact *fact);

/* Visits facts by project, time and id. */
int store_each(sqlite3 *db, const struct fact_type *type, const struct fact_filter *filter,
               fact_visitor *visit, void *context, struct error *err);

#endif
