/*
 * A structural JSON scanner, for transcripts: jansson reads 56 MB/s, and refuses the lone
 * surrogates and stray bytes that real ones hold. It follows the nesting, builds nothing, and
 * does not look inside what it skips. tests/unit/scan.c checks it against jansson.
 */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H

#include "base/text.h"

/* One JSON value as it is written, a string with its quotes. Zeroed, it is absent. */
struct span {
    const char *start;
    size_t length;
};

/* After a failure, such as at a truncated end, every function finds nothing more. */
struct scan {
    const char *at;
    const char *end;
    bool has_failed;
};

static inline struct scan scan_of(struct span span)
{
    return (struct scan){ span.start, span.start ? span.start + span.length : NULL, !span.start };
}

/* The first character of the next value, or 0 at the end. */
static inline char scan_peek(struct scan *scan)
{
    for (; scan->at != scan->end; scan->at++) {
        if ((unsigned char)*scan->at > ' ' || !is_space(*scan->at))
            return *scan->at;
    }
    return '\0';
}

/* Steps over the next value. */
struct span scan_value(struct scan *scan);

/* Steps into an object ('{') or an array ('['). Any other value is stepped over, giving false. */
bool scan_enter(struct scan *scan, char bracket);

/* Moves to the next member's value, or to the next item. False once past the closing bracket. */
bool scan_key(struct scan *scan, struct span *key);
bool scan_item(struct scan *scan);

/* Which member's value goes to which span of a struct. A table of these ends with { 0 }. */
struct scan_field {
    const char *key;
    size_t key_length;
    size_t offset;
};

#define SCAN_FIELD(key, type, member)                \
    {                                                \
        key, sizeof(key) - 1, offsetof(type, member) \
    }

/* Steps over the value of a key, and keeps it if the table wants it. */
void scan_keep(struct scan *scan, struct span key, const struct scan_field *fields, void *target);

/* The same for all the members of the next value. */
void scan_fields(struct scan *scan, const struct scan_field *fields, void *target);

/* Whether it is that string. The text must be one that needs no escapes. */
static inline bool span_is(struct span span, const char *text)
{
    const size_t length = strlen(text);

    return span.length == length + 2 && span.start[0] == '"' &&
           memcmp(span.start + 1, text, length) == 0;
}

static inline bool span_is_string(struct span span)
{
    return span.length >= 2 && span.start[0] == '"';
}

static inline bool span_is_true(struct span span)
{
    return span.length > 0 && span.start[0] == 't';
}

bool span_starts_with(struct span span, const char *prefix);

/* The value at a dotted path within an object. */
struct span span_member(struct span object, const char *path);

/* A count, also one written as a string or with ".0"; else UNKNOWN. */
int64_t span_count(struct span span);
double span_real(struct span span);

/* The count that a text starts with, or UNKNOWN. */
static inline int64_t count_at(const char *text)
{
    return span_count((struct span){ text, strspn(text, "0123456789") });
}

/* A string, decoded; NULL if it is empty or none. Lone surrogates and NULs become U+FFFD. */
char *span_text(struct arena *arena, struct span span);

/* The strings of a JSON array, less the empty ones. None for NULL. */
struct strings json_texts(struct arena *arena, const char *json);

struct text_size {
    int64_t bytes; /* in UTF-8 */
    int64_t lines;
};

/* The size of a string once decoded; 0 for any other value. */
struct text_size span_measure(struct span span);

#endif
