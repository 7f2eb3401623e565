/* Reading a list of text that is stored as JSON. */
#ifndef BASE_JSON_TEXTS_H
#define BASE_JSON_TEXTS_H

#include "base/scan.h"

/* The strings of a JSON array, less the empty ones. None for NULL. */
static inline struct strings json_texts(struct arena *arena, const char *json)
{
    struct scan scan = scan_of((struct span){ json, json ? strlen(json) : 0 });
    struct strings texts = { 0 };

    if (!scan_enter(&scan, '['))
        return texts;
    while (scan_item(&scan)) {
        const char *text = span_text(arena, scan_value(&scan));

        if (text)
            strings_add(arena, &texts, text);
    }
    return texts;
}

#endif
