/* File names as text, and how they may be shown to others. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "base/arena.h"

/* name under folder, unless name is absolute. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_base(const char *path);
const char *path_folder(struct arena *arena, const char *path);

/* The path with a leading "~/" spelt out, as a shell would. */
const char *path_expand_home(struct arena *arena, const char *path);

/* The absolute path with links resolved, or NULL with errno set. */
const char *path_resolve(struct arena *arena, const char *path);

/* The rest of path if it lies in folder ("" for the folder itself), else NULL. */
const char *path_inside(const char *path, const char *folder);

/* An absolute path as seen from top, or from "~"; it never names a home folder. */
const char *path_public(struct arena *arena, const char *path, const char *top);

/* A path as Windows may write it, with forward slashes and a capital for its drive. */
char *path_with_slashes(struct arena *arena, const char *path);

/* Whether it begins like "C:\" or "C:/". */
bool path_has_drive(const char *path);

/* A path from any machine, with forward slashes and with its home folder turned into "~". */
const char *path_without_home(struct arena *arena, const char *path);

/* Text with this user's home folder as "~", also as Claude Code spells it; and back again. */
const char *path_hide_own_home(struct arena *arena, const char *text);
const char *path_show_own_home(struct arena *arena, const char *text);

/* Percent-encoded, with its slashes kept. */
const char *path_as_uri(struct arena *arena, const char *path);

/* Text reduced to what is safe in a file name. */
const char *path_slug(struct arena *arena, const char *text);

#endif
