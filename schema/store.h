/* Writing facts into the database, merged with what is there, and reading them back. */
#ifndef SCHEMA_STORE_H
#define SCHEMA_STORE_H

#include "schema/listings.h"
#include "schema/rows.h"

struct store {
    sqlite3 *db;
    struct rows rows;
    struct test_writer *tests;
    struct query find_heir;
    struct query note_heir;
    struct listings listings;
};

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
int store_remove(struct store *store, const struct fact *fact, struct error *err);

/*
 * Merges the stored fact with that id into another, and removes it. `into` has the other's type,
 * project and id, and may hold more texts that overrule those of the removed one.
 */
int store_fold(struct store *store, const char *id, const struct fact *into, struct error *err);

/* Where checklist items have been seen (listings.h). It lives as long as the store. */
struct listings *store_listings(struct store *store);

/* Takes back a `replaces`: a commit can return after a reset, and a story's key be used again. */
int revival_allow(sqlite3 *db, const char *type, const char *project, const char *id,
                  struct error *err);

/* The projects that have facts. */
int store_projects(sqlite3 *db, struct arena *arena, struct strings *projects, struct error *err);

/* By project: its facts of the type from :since to :until, the last time and the last end. */
const char *store_activity_sql(struct arena *arena, const struct fact_type *type);

/* Which facts to read. Each part may be NULL or UNKNOWN. */
struct fact_filter {
    const char *project;
    int64_t since_ms;
    int64_t until_ms; /* exclusive */
    /* These two let in facts that began before `since_ms`. */
    int64_t observed_since_ms;
    int64_t changed_after_export; /* its number */
};

typedef void fact_visitor(void *context, const struct fact *fact);

/* Visits facts by project, time and id. */
int store_each(sqlite3 *db, const struct fact_type *type, const struct fact_filter *filter,
               fact_visitor *visit, void *context, struct error *err);

/*
 * A fact's own times do not tell when it reached this database, so for `export --since` exports
 * are numbered, and each row keeps the number of the last one before it changed. The first finds
 * the last up to that time, else the first, else UNKNOWN. Call the second outside a transaction,
 * and before reading the facts.
 */
int exports_find(sqlite3 *db, int64_t time_ms, int64_t *number, struct error *err);
int exports_record(sqlite3 *db, int64_t now_ms, struct error *err);

#define LAST_EXPORT_SQL "(SELECT coalesce(max(number), 0) FROM exports)"

/* Changes in bulk. Each starts a transaction unless one is open, and leaves it open. */

/* Gives the facts of a project to another: all, or only those that the other has too. */
int rewrite_project(sqlite3 *db, const char *former, const char *name, bool only_twins,
                    struct error *err);

/* Redacts all that was stored without redaction. Free pages still hold it until a VACUUM. */
int rewrite_secrets(sqlite3 *db, struct error *err);

/* Adds the facts of another database. */
int rewrite_take_in(sqlite3 *db, sqlite3 *other, struct error *err);

#endif
