/* The values that the scanner finds, turned into text and numbers. */
#include <math.h>

#include "base/number.h"
#include "base/scan.h"
#include "base/scan_block.h"

enum {
    UNICODE_ESCAPE_LENGTH = 6,
    REPLACEMENT_CHARACTER = 0xFFFD,
    LONGEST_NUMBER = 40,
    MOST_COUNT_DIGITS = 12
};

bool span_starts_with(struct span span, const char *prefix)
{
    const size_t length = strlen(prefix);

    return span_is_string(span) && span.length >= length + 2 &&
           memcmp(span.start + 1, prefix, length) == 0;
}

static double read_number(struct span span, double (*read)(const char *text))
{
    const size_t quotes = span_is_string(span) ? 1 : 0;
    char number[LONGEST_NUMBER] = "";

    if (span.length == 0 || span.length >= sizeof number)
        return NAN;
    memcpy(number, span.start + quotes, span.length - 2 * quotes);
    return quotes ? read(number) : text_to_real(number);
}

double span_real(struct span span)
{
    return read_number(span, number_amount);
}

int64_t span_count(struct span span)
{
    int64_t count = 0;
    size_t digits = 0;

    for (; digits < span.length && digits < MOST_COUNT_DIGITS && is_digit(span.start[digits]);
         digits++)
        count = count * 10 + (span.start[digits] - '0');
    if (digits == span.length)
        return digits > 0 ? count : UNKNOWN;
    const double real = read_number(span, number_count);

    return real >= 0 && real < 1e12 && real == floor(real) ? (int64_t)real : UNKNOWN;
}

/* The code unit of the \u escape at `at`, or -1. */
static int32_t code_unit(const char *at, const char *end)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    int32_t unit = 0;

    if (end - at < UNICODE_ESCAPE_LENGTH || at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int i = 2; i < UNICODE_ESCAPE_LENGTH; i++) {
        const char *digit = memchr(digits, at[i], sizeof digits - 1);

        if (!digit)
            return -1;
        unit = unit * 16 + (int32_t)((digit - digits) % 16);
    }
    return unit;
}

static uint32_t simple_escape(char letter)
{
    static const char controls[128] = {
        ['n'] = '\n', ['t'] = '\t', ['r'] = '\r', ['b'] = '\b', ['f'] = '\f'
    };
    const uint32_t code = (unsigned char)letter & 0x7FU;

    return letter == (char)code && controls[code] ? (uint32_t)controls[code] : code;
}

/* The character that the escape at *at stands for. Steps over it. */
static uint32_t take_escape(const char **at, const char *end)
{
    const int32_t unit = (*at)[1] == 'u' ? code_unit(*at, end) : -1;

    if (unit < 0) {
        *at += 2;
        return simple_escape((*at)[-1]);
    }
    *at += UNICODE_ESCAPE_LENGTH;
    if (unit < 0xD800 || unit > 0xDFFF)
        return (uint32_t)unit;
    const int32_t low = unit < 0xDC00 ? code_unit(*at, end) : -1;

    if (low < 0xDC00 || low > 0xDFFF)
        return REPLACEMENT_CHARACTER;
    *at += UNICODE_ESCAPE_LENGTH;
    return (uint32_t)(0x10000 + (unit - 0xD800) * 0x400 + (low - 0xDC00));
}

char *span_text(struct arena *arena, struct span span)
{
    if (!span_is_string(span) || span.length == 2)
        return NULL;
    const char *end = span.start + span.length - 1;
    char *text = arena_strndup(arena, span.start + 1, span.length - 2);
    char *out = memchr(text, '\\', span.length - 2);

    if (!out)
        return text;
    /* No escape is shorter than what it stands for, so the copy has room. */
    for (const char *at = span.start + 1 + (out - text); at < end;) {
        if (*at != '\\') {
            *out++ = *at++;
            continue;
        }
        const bool is_unicode = at[1] == 'u';
        const uint32_t code = take_escape(&at, end);

        out += utf8_put(out, code == 0 && is_unicode ? REPLACEMENT_CHARACTER : code);
    }
    *out = '\0';
    return text;
}

/* Accounts for the escapes of whole blocks, up to one with a \u. Gives where it stopped. */
static const char *measure_blocks(const char *at, const char *end, struct text_size *size)
{
    const uint64_t in_block = (UINT64_C(1) << (unsigned)BLOCK_LENGTH) - 1;
    uint64_t before = 0;

    /* The last byte is left over, since a line end there starts no new line. */
    for (; SCAN_HAS_BLOCKS && end - at > BLOCK_LENGTH; at += BLOCK_LENGTH) {
        const uint64_t escaped = block_escaped(at, before);

        if (escaped & block_find(at, 'u'))
            break;
        size->bytes -= __builtin_popcountll(escaped & in_block);
        size->lines += __builtin_popcountll(escaped & block_find(at, 'n'));
        before = escaped;
    }
    return at - (before >> (unsigned)BLOCK_LENGTH);
}

struct text_size span_measure(struct span span)
{
    if (!span_is_string(span) || span.length == 2)
        return (struct text_size){ 0 };
    const char *end = span.start + span.length - 1;
    struct text_size size = { (int64_t)span.length - 2, 1 };

    for (const char *at = span.start + 1; at < end;) {
        at = measure_blocks(at, end, &size);
        at = memchr(at, '\\', (size_t)(end - at));
        if (!at)
            break;
        const char *escape = at;
        const uint32_t code = take_escape(&at, end);

        size.bytes -= (at - escape) - (int64_t)utf8_size(code);
        size.lines += code == '\n' && at < end;
    }
    return size;
}
