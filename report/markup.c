/* Tags are the program's own; text and attributes are escaped. */
#include "report/format.h"

void markup_lines(struct buf *out, const char *lines)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;", "&#39;" };

    for (const char *c = lines; *c; c++) {
        const char *found = strchr(special, *c);

        if (found)
            buf_puts(out, entities[found - special]);
        else
            buf_putc(out, *c);
    }
}

/* Writes the format up to and with its first %s, and gives the rest. */
static const char *fill(struct buf *out, const char *format, const char *text)
{
    const char *hole = strstr(format, "%s");
    struct buf line = { 0 };

    buf_add(out, format, (size_t)(hole - format));
    text_add_printable(&line, text_or(text, ""));
    markup_lines(out, buf_text(&line));
    buf_free(&line);
    return hole + strlen("%s");
}

void markup(struct buf *out, const char *format, ...)
{
    va_list texts;

    va_start(texts, format);
    while (strstr(format, "%s"))
        format = fill(out, format, va_arg(texts, const char *));
    va_end(texts);
    buf_puts(out, format);
}

void markup_if(struct buf *out, const char *format, const char *text)
{
    if (text)
        buf_puts(out, fill(out, format, text));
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
