/*
 * Taking out of text what must not be stored or published: credentials in URLs, well-known
 * tokens, the values of names that say secret, e-mail addresses and home folders.
 * Each function gives the text itself if it holds none of these, and changes nothing a second time.
 */
#ifndef BASE_REDACT_H
#define BASE_REDACT_H

#include "base/arena.h"

#define REDACTED "[redacted]"

/* For prose. NULL stays NULL. */
const char *redact(struct arena *arena, const char *text);

/* For an id or a name. Each gap gets a short hash of what it hides, so that two stay two. */
const char *redact_name(struct arena *arena, const char *text);

struct secret {
    const char *start;
    const char *end;
    bool is_home; /* a home folder, which names a person */
};

/* The first that starts at or after `from`, which points into the text. */
bool secret_find(const char *text, const char *from, struct secret *secret);

/* Whether a setting of this name, such as `DB_PASSWORD` or `apiKey`, holds a secret. */
bool secret_is_named(const char *name, size_t length);

#endif
