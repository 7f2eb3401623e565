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

/* Whether a limit in the file or folder can govern real runs. Fits `wants` of a repo_diff. */
bool file_counts(void *unused, const char *path, bool is_folder);

#endif
