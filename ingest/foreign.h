/* What a walk leaves out: never a workflow's records, and often huge. Named, it is still read. */
#ifndef INGEST_FOREIGN_H
#define INGEST_FOREIGN_H

#include "base/arena.h"

/* Whether one of the glob patterns, which end with NULL, matches. */
bool foreign_matches(const char *name, const char *const *patterns);

bool foreign_by_name(const char *name);

/* Whether a relative path leads to fixtures, examples or templates, which only look like history.
 */
bool foreign_specimen(const char *path);

/* The kernel's files look regular, but reading one may wait for ever. */
bool foreign_kernel_file(const char *path);

/* Installed packages or a cache, by what the folder holds or lies beside. */
bool foreign_folder(struct arena *arena, const char *path);

/* A build tool's `target` folder, in which only test reports matter. */
bool foreign_build_folder(struct arena *arena, const char *path);

bool folder_is_module(struct arena *arena, const char *folder);

/* Whether a walk would meet more entries than a link out of the tree may lead to. */
bool folder_is_vast(const char *path);

#endif
