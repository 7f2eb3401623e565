/* What a file is, as far as its path tells. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_FILE_KIND_H
#define ANALYZE_TURN_LIMITS_SOURCE_FILE_KIND_H

#include "base/common.h"

enum file_kind {
    FILE_SOURCE, /* code or configuration */
    FILE_WORKFLOW,
    FILE_AGENT, /* Markdown whose front matter may define an agent */
    FILE_TEST,
    FILE_DOCUMENT, /* examples too */
    FILE_DATA      /* logs, records, and code that is generated or vendored */
};

enum syntax {
    SYNTAX_NONE,
    SYNTAX_HASH,  /* code with # comments */
    SYNTAX_SLASH, /* code with C's comments, and JSON */
    SYNTAX_SHELL,
    SYNTAX_YAML,
    SYNTAX_TOML,
    SYNTAX_MARKDOWN
};

/* Paths are from the repository's top. */
enum file_kind file_kind_of(const char *path);
enum syntax file_syntax_of(const char *path);

/* "source", "workflow", "agent", "test", "document" or "data" */
const char *file_kind_name(enum file_kind kind);

/* Whether a limit in such a file can govern real runs. */
bool file_kind_counts(enum file_kind kind);

/* The same for any file in a folder, or for one file. It fits `wants` of a struct repo_diff. */
bool file_counts(void *unused, const char *path, bool is_folder);

#endif
