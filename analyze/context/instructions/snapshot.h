/* The instruction files of one commit, and their size. */
#ifndef ANALYZE_CONTEXT_INSTRUCTIONS_SNAPSHOT_H
#define ANALYZE_CONTEXT_INSTRUCTIONS_SNAPSHOT_H

#include "analyze/context/instructions/document.h"
#include "analyze/context/instructions/lookup.h"
#include "base/map.h"

enum file_role {
    ROLE_MAIN, /* CLAUDE.md or AGENTS.md */
    ROLE_IMPORT,
    ROLE_RULE,
    ROLE_WORKFLOW /* the only one that is not loaded at the start */
};

/* What has a target. */
enum gauge {
    GAUGE_MAIN_LINES,     /* of the longest main file */
    GAUGE_STARTUP_TOKENS, /* for the agent that loads the most */
    GAUGE_WORKFLOW_LINES,
    GAUGE_COUNT
};

struct instruction_file {
    const char *path;
    git_oid id;
    enum file_role role;
    const struct instruction_text *text;
};

struct snapshot {
    ARRAY(struct instruction_file) files; /* each once; those loaded at the start first, by size */
    int64_t gauges[GAUGE_COUNT];
    struct tree_items seen; /* for lookup_holds_for */
    bool has_failed;
};

/* What the snapshots of a repository share. Leave `texts` zeroed. */
struct snapshot_source {
    git_repository *git;
    const struct strings *folders; /* of workflow documents; the usual ones if it is empty */
    struct arena *text_arena;
    struct map texts; /* by blob, so that each version of a file is read once */
};

struct snapshot snapshot_take(struct snapshot_source *source, struct arena *arena,
                              const git_tree *tree);

/* An estimate. */
int64_t instruction_tokens(int64_t bytes);

#endif
