/* Finding the files to import. */
#ifndef INGEST_DISCOVER_H
#define INGEST_DISCOVER_H

#include "base/map.h"
#include "model/settings.h"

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

/* Zero all but the first two members. */
struct discovery {
    struct arena *arena;
    const struct settings *settings;
    ARRAY(struct found_file) files;
    struct strings folders;   /* those searched, absolute, whether they exist or not */
    struct strings looked_at; /* the paths and patterns, as the user would write them */
    struct strings closed_folders;
    struct map seen;
    int depth;
};

/* Keeps every walk out of the agents' own folders, such as one that starts from a home folder. */
void discover_close_agent_folders(struct discovery *discovery);

/* A file, a folder or "-" from the command line. */
void discover_path(struct discovery *discovery, const char *path);

/* The config's `sources`, or without them the usual places. */
void discover_default(struct discovery *discovery);

/* The transcripts in the agents' own folders. */
void discover_transcripts(struct discovery *discovery);

/* Whether a path that git remembers is a fixture, example or template that nobody named. */
bool discover_leaves_out(const struct discovery *discovery, const char *path);

#endif
