/* Files and their git history in, facts in the database out. */
#ifndef INGEST_INGEST_H
#define INGEST_INGEST_H

#include "base/map.h"
#include "model/retrospective.h"
#include "model/settings.h"
#include "schema/files.h"

/* How a file came to be read, which decides how much it matters if it cannot be. */
enum found_by {
    FOUND_BY_NAME,
    FOUND_IN_FOLDER,
    FOUND_IN_USUAL_PLACE,   /* where other files are to be expected too */
    FOUND_BY_SEARCH,        /* where nearly all are documents or other programs' logs */
    FOUND_AMONG_TRANSCRIPTS /* where most are of other repositories */
};

struct found_file {
    const char *shown; /* as the user would write it */
    const char *path;  /* absolute, without links; "-" for standard input */
    enum found_by found_by;
    bool is_stream; /* standard input or a pipe */
    int64_t size;
    int64_t mtime_ns;
    const char *problem; /* why it cannot be read, or NULL */
};

struct discovery {
    struct arena *arena;
    const struct settings *settings;
    ARRAY(struct found_file) files;
    struct strings folders;        /* those searched, absolute, whether they exist or not */
    struct strings looked_at;      /* the paths and patterns, as the user would write them */
    struct strings closed_folders; /* the agents' own, which no walk enters */
    struct map seen;
    int depth;
};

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

struct discovery discover(const struct ingest_request *request, struct arena *arena);

/* Whether a path that git remembers is a fixture, example or template that nobody named. */
bool discover_leaves_out(const struct discovery *discovery, const char *path);

/* Earlier findings.json under --out, then those that git tracks. An unreadable one is a problem. */
struct retrospectives retrospectives_read(struct arena *arena, const struct settings *settings,
                                          struct strings *problems);

#endif
