/* The files that instruct agents, their sizes, and the commits that changed those sizes. */
#ifndef ANALYZE_TOKENS_INSTRUCTION_FILES_H
#define ANALYZE_TOKENS_INSTRUCTION_FILES_H

#include "analyze/analysis.h"

enum file_role {
    ROLE_MAIN, /* CLAUDE.md or AGENTS.md */
    ROLE_IMPORT,
    ROLE_RULE,
    ROLE_WORKFLOW /* the only one that is not loaded at the start */
};

/* What has a target. */
enum measure {
    MEASURE_MAIN_LINES,     /* of the longest main file */
    MEASURE_STARTUP_TOKENS, /* for the agent that loads the most */
    MEASURE_WORKFLOW_LINES,
    MEASURE_COUNT
};

struct instruction_text {
    int64_t bytes;
    int64_t lines;
    struct strings imports; /* each `@path` outside code, as written */
    bool is_conditional;    /* its front matter limits it to some `paths` */
};

struct instruction_file {
    const char *path;
    enum file_role role;
    const struct instruction_text *text;
};

/* The instruction files of one commit. */
struct snapshot {
    ARRAY(struct instruction_file) files; /* each once; those loaded at the start first, by size */
    int64_t sizes[MEASURE_COUNT];
};

/* A commit that changed a size. */
struct instruction_version {
    const char *commit;
    const char *subject;
    int64_t time_ms;
    int64_t sizes[MEASURE_COUNT];
    int64_t growth[MEASURE_COUNT]; /* UNKNOWN where the period or the clone begins */
};

struct instructions {
    const char *project;
    struct snapshot latest; /* at the end of the period; without files if there are none */
    int64_t latest_ms;
    ARRAY(struct instruction_version) versions; /* the newest first */
};

/* Follows the first parents of HEAD, as far as they can be read. */
struct instructions instructions_load(const struct analysis *analysis);

struct instruction_text instruction_text_read(struct arena *arena, const char *text);

#endif
