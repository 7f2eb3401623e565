/* Where workflows, test runners and agents leave their files unless they are told otherwise. */
#ifndef INGEST_USUAL_H
#define INGEST_USUAL_H

#include "base/text.h"

/* From the top of a repository. Like the next, it ends with NULL. */
extern const char *const usual_places[];

/* Also from the top. They hold much else, so only formats that cannot be mistaken are read. */
extern const char *const usual_searched_places[];

/* Whether one of the glob patterns, which end with NULL, matches. */
bool foreign_matches(const char *name, const char *const *patterns);

/* Whether a file in a searched place is named like a log or a record, and so worth opening. */
bool usual_is_worth_searching(const char *name);

/* Whether only a workflow would write this path, so that an empty or cut file there is a loss. */
bool usual_is_record(const char *path);

/* From the top of a module. Patterns rather than folders: a build tree is too large to walk. */
extern const char *const usual_test_reports[];

struct transcript_folder {
    const char *path;
    const char *const *patterns; /* of its sessions, ending with NULL; none if it holds no more */
    const char *named_file;      /* by a variable; may be NULL */
};

struct transcript_folders {
    struct transcript_folder *items;
    size_t count;
    size_t capacity;
};

/* Those of every agent, whether they exist or not. */
struct transcript_folders usual_transcript_folders(struct arena *arena);

#endif
