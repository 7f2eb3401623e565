/* Looking for any of several phrases in a text. */
#ifndef BASE_PHRASE_SEARCH_H
#define BASE_PHRASE_SEARCH_H

#include "base/common.h"

/* The phrases end with NULL. Letter case counts. */
static inline bool text_holds_any(const char *text, const char *const *phrases)
{
    while (*phrases && !strstr(text, *phrases))
        phrases++;
    return *phrases != NULL;
}

#endif
