#include "base/pasted.h"

#include <iconv.h>
#include <pthread.h>

#include "base/text.h"

#define NON_BREAKING_SPACE "\xC2\xA0"

enum {
    MOST_PROSE = 400, /* bytes that a model may put before or after a fence */
    LONGEST_STEP_NAME = 200,
    REPLACEMENT_CHARACTER = 0xFFFD
};

/* Filled once, since a file may mix such bytes with UTF-8 and asks for them one by one. */
static unsigned windows_1252[UINT8_MAX + 1];

static void load_windows_1252(void)
{
    iconv_t converter = iconv_open("UTF-16BE", "CP1252");
    const bool is_open = (intptr_t)converter != -1;

    for (size_t i = 0; i < COUNT_OF(windows_1252); i++) {
        char byte = (char)i;
        unsigned char unit[2] = { 0 };
        char *from = &byte;
        char *into = (char *)unit;
        size_t left = sizeof byte;
        size_t room = sizeof unit;
        const bool is_defined = is_open && iconv(converter, &from, &left, &into, &room) == 0;

        windows_1252[i] = is_defined ? unit[0] * 256U + unit[1] : REPLACEMENT_CHARACTER;
    }
    if (is_open)
        iconv_close(converter);
}

unsigned pasted_character(unsigned char byte)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (byte < 0x80)
        return byte;
    pthread_once(&once, load_windows_1252);
    return windows_1252[byte];
}

static size_t ascii_length(const char *text, const char *end)
{
    const char *at = text;

    while (at < end && (unsigned char)*at < 0x80)
        at++;
    return (size_t)(at - text);
}

void pasted_add_plain(struct buf *out, const char *text, size_t length)
{
    for (const char *at = text; at < text + length;) {
        const size_t ascii = ascii_length(at, text + length);
        const size_t size = ascii > 0 ? ascii : utf8_length(at);
        char character[UTF8_MOST_BYTES];

        if (*at == '\xA0' || (size == 2 && text_starts_with(at, NON_BREAKING_SPACE)))
            buf_putc(out, ' ');
        else if (size > 0)
            buf_add(out, at, size);
        else
            buf_add(out, character, utf8_put(character, pasted_character((unsigned char)*at)));
        at += size > 0 ? size : 1;
    }
}

const char *pasted_plain(struct arena *arena, const char *text)
{
    struct buf plain = { 0 };

    pasted_add_plain(&plain, text, strlen(text));
    return buf_finish(&plain, arena);
}

/* NULL stays NULL. */
static const char *after_line(const char *text)
{
    const char *end = text ? text + strcspn(text, "\n") : NULL;

    return end && *end ? end + 1 : end;
}

bool pasted_is_fence(const char *line)
{
    return text_starts_with(line, "```") || text_starts_with(line, "~~~");
}

/* The first line of a fence that begins within so many bytes, or NULL. */
static const char *find_fence(const char *text, size_t within)
{
    for (const char *line = text; *line && (size_t)(line - text) < within;
         line = after_line(line)) {
        if (pasted_is_fence(line))
            return line;
    }
    return NULL;
}

const char *pasted_after_fence(const char *text)
{
    return after_line(find_fence(text, SIZE_MAX));
}

const char *pasted_inside_fence(const char *text)
{
    return after_line(find_fence(text, MOST_PROSE));
}

const char *pasted_lone_block(const char *text)
{
    const char *block = pasted_inside_fence(text);
    const char *rest = block ? pasted_after_fence(block) : NULL;

    return rest && (strlen(rest) > MOST_PROSE || pasted_after_fence(rest)) ? NULL : block;
}

void pasted_add_unfenced(struct buf *out, const char *text, size_t length)
{
    const char *block = pasted_lone_block(text);
    const char *end = block ? find_fence(block, SIZE_MAX) : NULL;
    const char *start = text;

    for (; block && start < block; start = after_line(start))
        buf_putc(out, '\n');
    pasted_add_plain(out, start, (size_t)((end ? end : text + length) - start));
}

bool pasted_is_aside(const char *line)
{
    return *line == '#' || text_starts_with(line, "//") || pasted_is_fence(line) || *line == '\x1A';
}

/* `gh run view --log` puts the job and the step first, each with a tab after it. */
static const char *after_step(const char *line)
{
    const char *at = line;

    for (int column = 0; column < 2; column++) {
        at += strcspn(at, "\t\n{");
        if (*at++ != '\t' || at - line > LONGEST_STEP_NAME)
            return line;
    }
    return at;
}

const char *pasted_after_stamp(const char *line)
{
    const char *at = after_step(line);

    if (text_has_shape(at, "[00:00:00] "))
        return at + strlen("[00:00:00] ");
    if (!text_has_shape(at, "0000-00-00T00:00:00"))
        return line;
    at += strspn(at, "0123456789-+:.TZ");
    /* Before " - ", it is the time of the program's own logger. */
    if (!is_space(*at) || text_starts_with(at, " - "))
        return line;
    at += *at == ' ';
    /* GitLab adds the number of the stream. */
    return text_has_shape(at, "00O ") || text_has_shape(at, "00E ") ? at + strlen("00O ") : at;
}

/* Colours and cursor movements end with a letter, window titles and links with BEL or ESC. */
static const char *skip_escape(const char *escape)
{
    const char *at = escape + 1;

    if (*at == ']') {
        at += strcspn(at, "\a\x1B");
        return at + (*at == '\a');
    }
    const char last_parameter = *at == '[' ? '?' : '/';

    at += *at == '[';
    while (*at >= ' ' && *at <= last_parameter)
        at++;
    return at + (*at >= '0' && *at <= '~');
}

void pasted_add_colourless(struct buf *out, const char *line, size_t length)
{
    for (const char *at = line; at < line + length;) {
        const size_t plain = strcspn(at, "\x1B");

        buf_add(out, at, plain);
        at += plain;
        at = *at == '\x1B' ? skip_escape(at) : at + 1;
    }
}
