/* Plain text in Markdown, with no more backslashes than it takes. */
#include <strings.h>

#include "base/text.h"
#include "report/markdown/writer.h"

#define WORD_JOINER "\xE2\x81\xA0"

static const char *printable(struct arena *arena, const char *text)
{
    struct buf line = { 0 };

    text_add_printable(&line, text_or(text, ""));
    return text_trim(arena, buf_finish(&line, arena));
}

/* Whether the character would make its line a heading, a quote, a list or a command to CI. */
static bool starts_block(const char *line, const char *at)
{
    if (at == line)
        return strchr("#>:=", *at) || (strchr("+-", *at) && !is_alphanumeric(at[1]));
    const bool follows_number = at == line + strspn(line, "0123456789");

    return follows_number && strchr(".)", *at) && (at[1] == ' ' || !at[1]);
}

static bool needs_backslash(const char *line, const char *at)
{
    switch (*at) {
    case '_':
        return at == line || !is_alphanumeric(at[-1]) || !is_alphanumeric(at[1]);
    case '$': /* one that could end a formula */
        return !is_digit(at[1]);
    case '#': /* would end a heading */
        return at == line || !at[1];
    default:
        return strchr("\\`*[]|~", *at) || starts_block(line, at);
    }
}

const char *markdown_text(struct arena *arena, const char *text)
{
    const char *line = printable(arena, text);
    struct buf out = { 0 };

    for (const char *at = line; *at; at++) {
        if (*at == '<')
            buf_puts(&out, "&lt;");
        else if (*at == '&' && (is_letter(at[1]) || at[1] == '#'))
            buf_puts(&out, "&amp;");
        else if (needs_backslash(line, at))
            buf_printf(&out, "\\%c", *at);
        else
            buf_putc(&out, *at);
    }
    return buf_finish(&out, arena);
}

static bool starts_autolink(const char *text, const char *at)
{
    const bool starts_word = at == text || !(is_alphanumeric(at[-1]) || at[-1] == ':');

    switch (*at) {
    case '@':
        return is_alphanumeric(at[1]);
    case '#':
        return is_digit(at[1]);
    case ':':
        return text_starts_with(at, "://") ||
               (starts_word && (is_alphanumeric(at[1]) || at[1] == '+' || at[1] == '-'));
    default:
        return starts_word && (strncasecmp(at, "www.", 4) == 0 ||
                               (strncasecmp(at, "gh-", 3) == 0 && is_digit(at[3])));
    }
}

/* GitHub looks for these after it has read the Markdown, so a backslash would not help. */
const char *markdown_without_autolinks(struct arena *arena, const char *text)
{
    struct buf out = { 0 };

    for (const char *at = text_or(text, ""); *at; at++) {
        buf_putc(&out, *at);
        if (starts_autolink(text, at))
            buf_puts(&out, WORD_JOINER);
    }
    return buf_finish(&out, arena);
}

/* More backquotes than the text has in a row. */
static const char *fence_for(struct arena *arena, const char *text, size_t shortest)
{
    size_t length = shortest;

    for (const char *run = strchr(text, '`'); run; run = strchr(run + strspn(run, "`"), '`')) {
        if (strspn(run, "`") >= length)
            length = strspn(run, "`") + 1;
    }
    return memset(arena_alloc(arena, length + 1), '`', length);
}

const char *markdown_code(struct arena *arena, const char *text)
{
    const char *line = printable(arena, text);
    const char *fence = fence_for(arena, line, 1);
    const char *padding = !*line || strchr(line, '`') ? " " : "";

    return arena_printf(arena, "%s%s%s%s%s", fence, padding, line, padding, fence);
}

void markdown_add_block(struct buf *out, struct arena *arena, const struct strings *lines)
{
    const char *code = strings_join(arena, lines, "\n");
    const char *fence = fence_for(arena, code, 3);

    buf_printf(out, "%s\n%s\n%s\n\n", fence, code, fence);
}
