#include "base/scan.h"

#include "base/text.h"

static void fail(struct scan *scan)
{
    scan->has_failed = true;
    scan->at = scan->end;
}

char scan_peek(struct scan *scan)
{
    while (scan->at != scan->end && is_space(*scan->at))
        scan->at++;
    if (scan->at == scan->end)
        return '\0';
    return *scan->at;
}

/* Just past the string that opens at `quote`, or NULL. Nearly all the time is spent here. */
static const char *after_string(const char *quote, const char *end)
{
    for (;;) {
        quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
        if (!quote)
            return NULL;
        const char *backslashes = quote;

        while (backslashes[-1] == '\\')
            backslashes--;
        if ((quote - backslashes) % 2 == 0)
            return quote + 1;
    }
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
    *key = scan_value(scan);
    if (!span_is_string(*key) || scan_peek(scan) != ':') {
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
        if (fields->key_length + 2 == key.length &&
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
