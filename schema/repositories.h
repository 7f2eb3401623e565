/*
 * The repositories that a database has imported from. A project is named after its repository's
 * origin or folder, and both can change. With this record the facts stay one project.
 */
#ifndef SCHEMA_REPOSITORIES_H
#define SCHEMA_REPOSITORIES_H

#include "base/repo.h"
#include "schema/query.h"

struct repository {
    const char *place;       /* the top of its main checkout; "." if the database lies in it */
    const char *name;        /* of its project */
    const char *origin;      /* as repo_identity gives it; may be NULL, like the next */
    const char *root;        /* its first commit */
    const char *former_name; /* which findings were known by; may be NULL */

    struct strings stale_names; /* that facts are still stored under */
    bool has_changed;
};

struct repositories {
    struct arena *arena;
    const char *db_path; /* empty for a database in memory */
    ARRAY(struct repository *) known;

    /* Of a database that is older than this record. */
    int64_t has_unrecorded_facts;
    struct strings unrecorded_tops;
};

/* A work tree, or a plain folder that stands in for one. */
struct work_tree {
    const char *top;
    const struct repo *repo; /* may be NULL, like the next */
    const char *given_name;  /* by its own debrief.yml */
};

/* Give `repositories` an arena, and zero the rest. */
int repositories_load(sqlite3 *db, struct repositories *repositories, struct error *err);

/* Neither uses the database. The second notes it for saving, and gives its project's name. */
struct repository repositories_find(struct repositories *all, const struct work_tree *tree);
const char *repositories_enter(struct repositories *repositories, const struct work_tree *tree);

/* Saves what was noted, and gives the facts of renamed projects their new name. */
int repositories_save(sqlite3 *db, const struct repositories *repositories, int64_t now_ms,
                      struct error *err);

/* Merges the facts that exports brought under both the names of a renamed project. */
int repositories_merge_renamed(sqlite3 *db, struct error *err);

#endif
