/* What a secret looks like in text. redact.h takes them out. */
#ifndef BASE_SECRETS_H
#define BASE_SECRETS_H

#include "base/common.h"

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
