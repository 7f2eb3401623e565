/* Files and their git history in, facts in the database out. */
#ifndef INGEST_INGEST_H
#define INGEST_INGEST_H

#include "ingest/discover.h"
#include "schema/files.h"

struct ingested_file {
    const char *shown; /* as the user would write it */
    enum found_by found_by;
    bool is_unchanged; /* it is read again only if its facts depend on its neighbours */
    struct file_record record;
};

/* Zeroed before use. */
struct ingest_summary {
    struct arena arena;
    ARRAY(struct ingested_file) files; /* in the order found, however many threads read them */
    struct strings looked_at;
    struct strings history_problems;
    int64_t versions_read; /* committed versions */
    int64_t facts_added;
};

struct ingest_request {
    const struct settings *settings;
    struct strings paths; /* without any: the config's sources, else the usual places */
    bool skips_history;   /* for judging a file as it is now */
    /* Called on the caller's thread. May be NULL. */
    void (*progress)(int64_t bytes_done, int64_t bytes_in_all);
};

/* Fails only if the database does. What became of each file is in the summary. */
int ingest(sqlite3 *db, const struct ingest_request *request, struct ingest_summary *summary,
           struct error *err);

#endif
