#include "ingest/formats/review/text.h"

#include <strings.h>

#include "base/outline.h"
#include "base/text.h"

enum {
    MOST_LINES = 6,
    LONGEST_LINE = 2000 /* only its start is used, and searching all of it would be quadratic */
};

static const struct {
    const char *name;
    const char *text;
} entities[] = {
    { "&amp;", "&" }, { "&lt;", "<" },   { "&gt;", ">" },   { "&quot;", "\"" },
    { "&#39;", "'" }, { "&#x27;", "'" }, { "&nbsp;", " " },
};

/* Past the closing text, or at the end if it never comes. */
static const char *after(const char *text, const char *closing)
{
    const char *found = strstr(text, closing);

    return found ? found + strlen(closing) : text + strlen(text);
}

static const char *after_details(const char *text)
{
    size_t depth = 0;

    for (; *text; text++) {
        if (text_starts_with(text, "<details"))
            depth++;
        else if (text_starts_with(text, "</details>") && --depth == 0)
            return after(text, ">");
    }
    return text;
}

/* Past what is hidden at this place; the place itself if nothing is. */
static const char *after_hidden(const char *text)
{
    if (text_starts_with(text, "<!--"))
        return after(text, "-->");
    if (text_starts_with(text, "<details"))
        return after_details(text);
    return text_starts_with(text, "<pre>") ? after(text, "</pre>") : text;
}

static const char *without_fences(struct arena *arena, const char *body)
{
    const struct outline outline = outline_read(arena, body);
    struct buf rest = { 0 };

    for (size_t i = 0; i < outline.count; i++) {
        if (outline.items[i].kind != OUTLINE_FENCE)
            buf_printf(&rest, "%s\n", outline.items[i].text);
    }
    return buf_finish(&rest, arena);
}

struct strings review_visible_lines(struct arena *arena, const char *body)
{
    struct strings lines = { 0 };
    const char *at = without_fences(arena, text_or(body, ""));

    while (*at && lines.count < MOST_LINES) {
        struct buf line = { 0 };
        bool is_code = false;

        while (*at && *at != '\n') {
            const char *next = is_code ? at : after_hidden(at);

            if (next == at) {
                is_code = is_code != (*at == '`');
                buf_putc(&line, *next++);
            }
            at = next;
        }
        const char *text = text_trim(arena, buf_finish(&line, arena));

        if (*text)
            strings_add(arena, &lines, text_shorten(arena, text, LONGEST_LINE));
        at += *at == '\n';
    }
    return lines;
}

/* The length of an HTML tag at this place, or 0. `List<T>` has none. */
static size_t tag_length(const char *text)
{
    static const char *const names[] = { "a",       "b",       "blockquote", "br",   "code",
                                         "div",     "em",      "h1",         "h2",   "h3",
                                         "h4",      "hr",      "i",          "img",  "p",
                                         "picture", "s",       "source",     "span", "strong",
                                         "sub",     "summary", "sup" };

    if (*text != '<')
        return 0;
    const char *name = text + 1 + (text[1] == '/');
    const size_t length = strcspn(name, " />");
    const char *end = strchr(name, '>');

    for (size_t i = 0; end && i < COUNT_OF(names); i++) {
        if (strlen(names[i]) == length && strncasecmp(name, names[i], length) == 0)
            return (size_t)(end - text) + 1;
    }
    return 0;
}

/* An underscore within a name, and a star between spaces, are text. */
static bool is_emphasis(const char *line, const char *at)
{
    const bool follows_word = at > line && is_alphanumeric(at[-1]);
    const bool follows_space = at > line && at[-1] == ' ';

    if (*at == '_')
        return !follows_word || !is_alphanumeric(at[1]);
    return *at == '*' && !(follows_space && at[1] == ' ');
}

/* Past the markup at this place; the place itself if there is none. */
static const char *after_markup(const char *line, const char *at)
{
    const char *bracket = strchr(at, ']');
    const bool has_target = bracket && bracket[1] == '(';

    if (has_target && (text_starts_with(at, "![") || at == bracket))
        return after(bracket, ")");
    if ((has_target && *at == '[') || is_emphasis(line, at))
        return at + 1;
    return at + tag_length(at);
}

/* Copies one piece of text that is no markup, and gives the place after it. */
static const char *copy_text(struct buf *out, const char *at)
{
    if (*at == '`') {
        const size_t length = strcspn(at + 1, "`");

        buf_add(out, at + 1, length);
        return after(at + 1, "`");
    }
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (text_starts_with(at, entities[i].name)) {
            buf_puts(out, entities[i].text);
            return at + strlen(entities[i].name);
        }
    }
    if (*at == '\\' && at[1] && strchr("\\`*_[]().#-!<>|", at[1]))
        at++;
    buf_putc(out, *at);
    return at + 1;
}

const char *review_plain(struct arena *arena, const char *line)
{
    struct buf out = { 0 };
    const char *at = line + strspn(line, "#>- ");

    while (*at) {
        const char *next = after_markup(line, at);

        at = next > at ? next : copy_text(&out, at);
    }
    return text_trim(arena, buf_finish(&out, arena));
}
