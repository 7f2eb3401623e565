/* What the files of a GuardKit task folder, autobuild/TASK/, say when taken together. */
#ifndef INGEST_GUARDKIT_FOLDER_H
#define INGEST_GUARDKIT_FOLDER_H

#include "ingest/formats/guardkit/run.h"
#include "ingest/import.h"

/* A rerun overwrites the files of the rounds it reaches, but adds to checkpoints.json. */
struct folder_attempt {
    struct strings ids; /* as guardkit_facts.h has them; never empty */
    int64_t time_ms;    /* the end of its first round, or UNKNOWN */
    int64_t latest_ms;
    int64_t last_checkpoint_round; /* 0 if it has no checkpoint */
};

struct guardkit_folder {
    struct import *import;
    const char *path; /* from the source's own folder */
    const char *task;
    const char *epic;
    int64_t current_round;                 /* of the latest attempt, or UNKNOWN */
    bool is_direct;                        /* the latest attempt took the direct path */
    ARRAY(struct folder_attempt) attempts; /* oldest first; never empty */
};

/* Files that are missing or unreadable leave things unknown. It lives in the import's arena. */
struct guardkit_folder guardkit_folder_read(struct import *import, const char *path,
                                            const char *task);

/* The file "KIND_turn_ROUND.json", as source_read_neighbour gives it. */
json_t *guardkit_round_file(const struct guardkit_folder *folder, const char *kind, int64_t round);

/* The attempt that wrote the files of a round; the latest if the round is UNKNOWN. */
const struct folder_attempt *guardkit_attempt_of(const struct guardkit_folder *folder,
                                                 int64_t round);

/* What the files of a round say of its call's failure and of the Coach's complaint. */
struct guardkit_call *guardkit_round_call(const struct guardkit_folder *folder, int64_t round);

/* The feature that a turn state or an event names, or NULL. */
const char *guardkit_feature_of(struct arena *arena, const json_t *record);

#endif
