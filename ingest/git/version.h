/* The epics and tasks of one version of a file, held in memory to be compared with another's. */
#ifndef INGEST_GIT_VERSION_H
#define INGEST_GIT_VERSION_H

#include "base/map.h"
#include "schema/fact.h"

/* Zeroed, it is empty. Freeing its arena frees all of it. */
struct version {
    bool is_only_compared; /* its facts of other types are dropped, not stored */
    bool is_overwritten;   /* only a format that is gives any facts here */
    bool is_readable;
    struct arena arena;
    ARRAY(struct fact *) facts;
    struct map epics;
    struct map tasks;
    struct map renamed; /* by the old and by the new key of a story: the earlier version's fact */
    void (*amend)(void *context, struct fact *fact); /* sees every fact first; may be NULL */
    void *context;
};

/* Copies an epic or a task. False if the fact is left for the caller to store. */
bool version_take(struct version *version, struct fact *fact);

/* Its fact of the same type and id, or NULL. The version may be NULL. */
struct fact *version_find(const struct version *version, const struct fact *fact);

/* Adds a copy of an epic or a task that shares its text, and gives that. */
struct fact *version_add(struct version *version, const struct fact *fact);

#endif
