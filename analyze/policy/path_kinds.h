/* What a file is, by the usual conventions for its path. */
#ifndef ANALYZE_POLICY_PATH_KINDS_H
#define ANALYZE_POLICY_PATH_KINDS_H

#include "base/arena.h"

enum path_kind {
    PATH_TEST,
    PATH_TEST_SUPPORT, /* helpers, fixtures and data */
    PATH_DOCUMENTATION,
    PATH_CODE,
    PATH_OTHER /* settings, build files, data and others' code */
};

enum path_kind path_kind_of(const char *path);

/* The patterns are the shell's, and end with NULL. A `*` matches slashes too. */
bool path_matches_any(const char *name, const char *const *patterns);

/* Prose, pictures and a workflow's records among them, which no test is expected to cover. */
bool path_is_documentation(const char *path);

/* A test, or a file that supports one. */
bool path_is_of_tests(const char *path);

/* A folder of others' code, whose tests are not the project's. */
bool folder_is_foreign(const char *name);

/* Whether there are paths, and no test can be expected for any of them. */
bool paths_are_documentation(const struct strings *paths);

/* The project's own code among them, with the code of test helpers if asked for. */
struct strings paths_of_code(struct arena *arena, const struct strings *paths, bool takes_helpers);

#endif
