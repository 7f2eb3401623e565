/* The files of one repository whose committed versions are to be read. Paths are from its top. */
#ifndef INGEST_GIT_WANTED_H
#define INGEST_GIT_WANTED_H

#include "base/map.h"

/* Zero all but the arena. The paths that it is given must live as long. */
struct wanted {
    struct arena *arena;
    struct strings files;
    struct map file_set;
    struct strings folders;
    struct map leading_folders; /* those on the way to a wanted file or folder */
};

void wanted_add_file(struct wanted *wanted, const char *path);

/* Its files with a usual name, at any depth. */
void wanted_add_folder(struct wanted *wanted, const char *path);

bool wanted_has(const struct wanted *wanted, const char *path, bool is_folder);

/* Changes with what is wanted. */
uint64_t wanted_hash(struct wanted *wanted, uint64_t hash);

#endif
