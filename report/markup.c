#include "report/markup.h"

#include "base/text.h"

static const char *entity_of(char c)
{
    switch (c) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

void markup_lines(struct buf *out, const char *lines)
{
    for (const char *c = lines; *c; c++) {
        const char *entity = entity_of(*c);

        if (entity)
            buf_puts(out, entity);
        else
            buf_putc(out, *c);
    }
}

void markup_text(struct buf *out, const char *text)
{
    struct buf line = { 0 };

    text_add_printable(&line, text_or(text, ""));
    markup_lines(out, buf_text(&line));
    buf_free(&line);
}

void markup_attribute(struct buf *out, const char *name, const char *value)
{
    if (!value)
        return;
    buf_printf(out, " %s=\"", name);
    markup_text(out, value);
    buf_putc(out, '"');
}

void markup_open(struct buf *out, const char *tag, const char *classes)
{
    buf_printf(out, "<%s", tag);
    markup_attribute(out, "class", classes);
    buf_putc(out, '>');
}

void markup_close(struct buf *out, const char *tag)
{
    buf_printf(out, "</%s>\n", tag);
}

void markup_element(struct buf *out, const char *tag, const char *classes, const char *text)
{
    if (!text)
        return;
    markup_open(out, tag, classes);
    markup_text(out, text);
    markup_close(out, tag);
}

const char *markup_tone(enum tone tone)
{
    static const char *const classes[TONE_COUNT] = {
        [TONE_PLAIN] = "plain",       [TONE_PRIMARY] = "primary", [TONE_SECONDARY] = "secondary",
        [TONE_TERTIARY] = "tertiary", [TONE_GOOD] = "good",       [TONE_WARNING] = "warning",
        [TONE_BAD] = "bad",           [TONE_MUTED] = "muted",
    };

    return classes[tone];
}
