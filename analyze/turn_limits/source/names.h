/* Telling whether a name is that of a limit. Letter case, "_" and "-" do not matter. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_NAMES_H
#define ANALYZE_TURN_LIMITS_SOURCE_NAMES_H

#include "base/arena.h"

/* Whether a name, or a whole file's text, has the word or any of the keys in it. */
bool name_contains(const char *text, const char *word);
bool name_contains_any(const char *text, const struct strings *keys);

bool name_equals(const char *a, const char *b);

/* The spelling that all equal names share. */
const char *name_folded(struct arena *arena, const char *name);

/* Whether it is one of the keys, with nothing before or after. */
bool name_is_key(const char *name, const struct strings *keys);

/* True of `DEFAULT_MAX_TURNS` and `--max-turns`, but not of `error_max_turns` or a sentence. */
bool name_is_limit(const char *name, const struct strings *keys);

/* Whether it is in upper case. */
bool name_is_constant(const char *name);

#endif
