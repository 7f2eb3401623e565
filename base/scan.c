#include "base/scan.h"

#include "base/scan_block.h"
#include "base/text.h"

static void fail(struct scan *scan)
{
    scan->has_failed = true;
    scan->at = scan->end;
}

/* The first unescaped quote from `at` on, within a string; NULL if there is none. */
static const char *find_closing_quote(const char *at, const char *end)
{
    for (; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *backslashes = at;

        while (backslashes[-1] == '\\')
            backslashes--;
        if ((at - backslashes) % 2 == 0)
            break;
    }
    return at;
}

/* Just past the string that opens at `quote`, or NULL. Most of the time is spent here. */
static inline const char *after_string(const char *quote, const char *end)
{
    const char *at = quote + 1;

    for (uint64_t escaped = 0; SCAN_HAS_BLOCKS && end - at >= BLOCK_LENGTH; at += BLOCK_LENGTH) {
        escaped = block_escaped(at, escaped);
        const uint64_t quotes = block_find(at, '"') & ~escaped;

        if (quotes)
            return at + __builtin_ctzll(quotes) + 1;
    }
    at = find_closing_quote(at, end);
    return at ? at + 1 : NULL;
}

static const char *after_container(const char *at, const char *end)
{
    size_t depth = 0;

    while (at && at < end) {
        if (*at == '"') {
            at = after_string(at, end);
            continue;
        }
        if (*at == '{' || *at == '[')
            depth++;
        else if ((*at == '}' || *at == ']') && --depth == 0)
            return at + 1;
        at++;
    }
    return NULL;
}

static const char *after_literal(const char *start, const char *end)
{
    const char *at = start;

    while (at < end && (is_digit(*at) || is_letter(*at) || *at == '.' || *at == '-' || *at == '+'))
        at++;
    return at > start ? at : NULL;
}

struct span scan_value(struct scan *scan)
{
    const char first = scan_peek(scan);
    const char *start = scan->at;
    const char *after = NULL;

    if (first == '"')
        after = after_string(start, scan->end);
    else if (first == '{' || first == '[')
        after = after_container(start, scan->end);
    else if (first)
        after = after_literal(start, scan->end);
    /* A number that the text ends in may have lost digits. */
    if (!after || (after == scan->end && is_digit(after[-1]))) {
        fail(scan);
        return (struct span){ 0 };
    }
    scan->at = after;
    return (struct span){ start, (size_t)(after - start) };
}

bool scan_enter(struct scan *scan, char bracket)
{
    if (scan_peek(scan) != bracket) {
        scan_value(scan);
        return false;
    }
    scan->at++;
    return true;
}

static bool has_next(struct scan *scan, char closing)
{
    if (scan_peek(scan) == ',')
        scan->at++;
    const char next = scan_peek(scan);

    if (next == closing)
        scan->at++;
    else if (!next)
        fail(scan);
    return next && next != closing;
}

bool scan_item(struct scan *scan)
{
    return has_next(scan, ']');
}

bool scan_key(struct scan *scan, struct span *key)
{
    if (!has_next(scan, '}'))
        return false;
    const char *start = scan->at;
    const char *after = *start == '"' ? after_string(start, scan->end) : NULL;

    scan->at = after ? after : scan->end;
    *key = (struct span){ start, (size_t)(scan->at - start) };
    if (scan_peek(scan) != ':') {
        fail(scan);
        return false;
    }
    scan->at++;
    return true;
}

void scan_keep(struct scan *scan, struct span key, const struct scan_field *fields, void *target)
{
    const struct span value = scan_value(scan);

    for (; fields->key; fields++) {
        if (fields->key_length + 2 == key.length && fields->key[0] == key.start[1] &&
            memcmp(fields->key, key.start + 1, fields->key_length) == 0) {
            *(struct span *)((char *)target + fields->offset) = value;
            return;
        }
    }
}

void scan_fields(struct scan *scan, const struct scan_field *fields, void *target)
{
    struct span key;

    if (!scan_enter(scan, '{'))
        return;
    while (scan_key(scan, &key))
        scan_keep(scan, key, fields, target);
}

struct span span_member(struct span object, const char *path)
{
    const size_t length = strcspn(path, ".");
    const struct scan_field fields[] = { { path, length, 0 }, { 0 } };
    struct scan scan = scan_of(object);
    struct span value = { 0 };

    scan_fields(&scan, fields, &value);
    return path[length] ? span_member(value, path + length + 1) : value;
}

struct strings json_texts(struct arena *arena, const char *json)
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
