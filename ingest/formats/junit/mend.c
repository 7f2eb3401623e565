/* Turning XML as test runners write it into XML that a strict parser accepts. */
#include "base/pasted.h"
#include "base/text.h"
#include "ingest/formats/junit/junit.h"
#include "ingest/formats/prose.h"

static const char *after(const char *text, const char *end)
{
    const char *found = strstr(text, end);

    return found ? found + strlen(end) : NULL;
}

static const char *after_doctype(const char *text)
{
    const char *rest = text + strcspn(text, "[>");

    if (*rest != '[')
        return after(rest, ">");
    while ((rest = after(rest, "]"))) {
        if (*text_skip_space(rest) == '>')
            return after(rest, ">");
    }
    return NULL;
}

const char *xml_first_element(const char *text)
{
    while (text) {
        text = text_skip_space(text);
        if (text_starts_with(text, "<?"))
            text = after(text, "?>");
        else if (text_starts_with(text, "<!--"))
            text = after(text, "-->");
        else if (text_starts_with(text, "<!DOCTYPE"))
            text = after_doctype(text);
        else
            return *text == '<' ? text : NULL;
    }
    return NULL;
}

static bool is_allowed(unsigned long code)
{
    if (code < ' ')
        return is_space((char)code);
    return code < 0xD800 || (code >= 0xE000 && code < 0xFFFE) ||
           (code >= 0x10000 && code <= 0x10FFFF);
}

static bool is_reference(const char *text)
{
    if (text[1] != '#')
        return after_any(text, "&lt;|&gt;|&amp;|&quot;|&apos;") != NULL;
    const bool is_hex = text[2] == 'x';
    const char *digits = text + (is_hex ? 3 : 2);
    const size_t count = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789");

    return digits[count] == ';' && is_allowed(strtoul(digits, NULL, is_hex ? 16 : 10));
}

/* The length of the character at text, or 0 if it cannot stay. */
static size_t sound_length(const char *text)
{
    const unsigned char byte = (unsigned char)*text;

    if (byte == '&')
        return is_reference(text) ? 1 : 0;
    if (byte == '<')
        return text[1] == '?' && text_starts_with(text, "<?xml") ? 0 : 1;
    if (byte < 0x80)
        return is_allowed(byte) ? 1 : 0;
    if (text_starts_with(text, "\xEF\xBF\xBE") || text_starts_with(text, "\xEF\xBF\xBF"))
        return 0;
    return utf8_length(text);
}

/* Gives the number of bytes replaced. */
static size_t replace(struct buf *out, const char *text)
{
    const unsigned char byte = (unsigned char)*text;

    if (byte == '<') {
        /* A later root's declaration becomes an instruction that means nothing. */
        buf_puts(out, "<?_");
        return 2;
    }
    if (byte == '&')
        buf_puts(out, "&amp;");
    else if (byte >= 0x80)
        buf_printf(out, "&#%u;", pasted_character(byte));
    else
        buf_putc(out, '?');
    return 1;
}

bool xml_mend(struct buf *out, const char *text, size_t length)
{
    const char *const end = text + length;
    const char *const first = text_or(xml_first_element(text), end);
    const char *pending = first;

    for (; text < first; text++) {
        if (*text == '\n')
            buf_putc(out, '\n');
    }
    while (text < end) {
        const size_t sound = sound_length(text);

        if (sound > 0) {
            text += sound;
            continue;
        }
        buf_add(out, pending, (size_t)(text - pending));
        text += replace(out, text);
        pending = text;
    }
    buf_add(out, pending, (size_t)(end - pending));
    return pending != first;
}
