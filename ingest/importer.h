/* A format that debrief reads. To add one, write a file in formats/ and list it in importer.c. */
#ifndef INGEST_IMPORTER_H
#define INGEST_IMPORTER_H

#include "ingest/import.h"

/* How the producer keeps its files, which decides when they are read again and from where. */
enum upkeep {
    UPKEEP_APPENDED,    /* committed versions are read only to date facts that have no time */
    UPKEEP_OVERWRITTEN, /* every committed version is history */
    UPKEEP_NEIGHBOURS /* its facts depend on the files beside it, so it is read even if unchanged */
};

struct importer {
    const char *name;
    bool (*recognises)(struct source *source); /* by content, never by name; reads no lines */
    int (*load)(struct import *import, struct error *err);
    enum upkeep upkeep;
    /* Glob patterns, ending with NULL, that find deleted files in git history. May be NULL. */
    const char *const *usual_names;
    bool asks_own_folder_only; /* so it is read again only when something there has changed */
    bool wants_commits; /* it is about epics, tasks or reviews, to which commits are joined */
};

/* The first that recognises the source, or NULL. */
const struct importer *importer_for(struct source *source);

/* Whether it is a record beyond doubt, even among documents that quote and explain records. */
bool importer_is_sure_of(struct source *source);

const struct importer *importer_named(const char *name);
int64_t importer_count(void);

/* Whether some format's files usually have this name. */
bool importer_knows_name(const char *file_name);

#endif
