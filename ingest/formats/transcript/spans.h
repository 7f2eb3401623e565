/* Short ways to read the members and items of a record, and to look its words up in lists. */
#ifndef INGEST_TRANSCRIPT_SPANS_H
#define INGEST_TRANSCRIPT_SPANS_H

#include "base/scan.h"
#include "ingest/formats/prose.h"

static inline int64_t count_in(struct span object, const char *path)
{
    return span_count(span_member(object, path));
}

static inline char *text_in(struct arena *arena, struct span object, const char *path)
{
    return span_text(arena, span_member(object, path));
}

static inline bool says(struct span object, const char *path, const char *word)
{
    return span_is(span_member(object, path), word);
}

static inline bool is_true_in(struct span object, const char *path)
{
    return span_is_true(span_member(object, path));
}

static inline struct span span_or(struct span span, struct span fallback)
{
    return span.start ? span : fallback;
}

/* The member under one of two spellings. */
static inline struct span either(struct span object, const char *path, const char *other_path)
{
    const struct span value = span_member(object, path);

    return value.start ? value : span_member(object, other_path);
}

/* What follows a label anywhere in a text, which may be NULL; else "". */
static inline const char *text_after(const char *text, const char *label)
{
    const char *at = text ? strstr(text, label) : NULL;

    return at ? at + strlen(label) : "";
}

/* The number there without its sign, or UNKNOWN. */
static inline int64_t count_after(const char *text, const char *label)
{
    const char *at = text_after(text, label);

    return count_at(at + strspn(at, " =-"));
}

/* For a text that is JSON. NULL gives an absent value. */
static inline struct span span_of(const char *json)
{
    return (struct span){ json, json ? strlen(json) : 0 };
}

/* A scan inside an array ('[') or an object ('{'). In any other value it finds nothing. */
static inline struct scan scan_inside(struct span value, char bracket)
{
    if (value.length == 0 || value.start[0] != bracket)
        return scan_of((struct span){ 0 });
    return scan_of((struct span){ value.start + 1, value.length - 1 });
}

static inline bool next_item(struct scan *items, struct span *item)
{
    *item = !items->has_failed && scan_item(items) ? scan_value(items) : (struct span){ 0 };
    return item->start != NULL;
}

/* Absent if there is none. */
static inline struct span first_item(struct span array)
{
    struct scan items = scan_inside(array, '[');

    return scan_item(&items) ? scan_value(&items) : (struct span){ 0 };
}

/* A list has a space between its words. It is searched faster than a choice of prose.h. */
static inline bool lists_bytes(const char *list, const char *word, size_t length)
{
    for (const char *at = list; length > 0 && *word && (at = strchr(at, *word)); at++) {
        if ((at == list || at[-1] == ' ') && (length == 1 || at[1] == word[1]) &&
            strncmp(at, word, length) == 0 && strcspn(at, " ") == length)
            return true;
    }
    return false;
}

static inline bool lists(const char *list, const char *word)
{
    return word && lists_bytes(list, word, strlen(word));
}

static inline bool span_is_among(struct span span, const char *list)
{
    return span_is_string(span) && lists_bytes(list, span.start + 1, span.length - 2);
}

/* Our word for each of a list of an agent's. A table ends with the one for all others. */
struct translation {
    const char *ours;
    const char *theirs;
};

static inline const char *translate(const struct translation *table, const char *word)
{
    while (table->theirs && !lists(table->theirs, word))
        table++;
    return table->ours;
}

#endif
