#include "base/text.h"

#include <math.h>
#include <strings.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* A double holds every whole number up to this exactly. */
static const double largest_exact_integer = 9007199254740992.0;

int text_compare(const char *a, const char *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    return strcmp(a, b);
}

bool text_equal(const char *a, const char *b)
{
    return text_compare(a, b) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    if (!text || strlen(text) < strlen(suffix))
        return false;
    return strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool text_has_shape(const char *text, const char *shape)
{
    for (; *shape; shape++, text++) {
        if (*shape == '0' ? !is_digit(*text) : *text != *shape)
            return false;
    }
    return true;
}

bool text_is_one_of(const char *text, const char *const *words)
{
    for (; text && *words; words++) {
        if (strcasecmp(text, *words) == 0)
            return true;
    }
    return false;
}

/* Compares the numbers at *a and *b, and steps over both. */
static int compare_numbers(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    const size_t a_digits = strspn(*a, "0123456789");
    const size_t b_digits = strspn(*b, "0123456789");

    if (a_digits != b_digits)
        return a_digits < b_digits ? -1 : 1;
    const int order = strncmp(*a, *b, a_digits);

    *a += a_digits;
    *b += b_digits;
    return order;
}

int text_compare_naturally(const char *a, const char *b)
{
    if (!a || !b)
        return text_compare(a, b);
    const char *left = a;
    const char *right = b;

    while (*left || *right) {
        const int order = is_digit(*left) && is_digit(*right)
                              ? compare_numbers(&left, &right)
                              : (unsigned char)*left++ - (unsigned char)*right++;

        if (order != 0)
            return order;
    }
    return strcmp(a, b);
}

int text_order_naturally(const void *a, const void *b)
{
    return text_compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

const char *text_skip_space(const char *text)
{
    while (is_space(*text))
        text++;
    return text;
}

static size_t blank_length(const char *text)
{
    if (text[0] == '\xC2' && text[1] == '\xA0')
        return 2;
    if (text[0] == '\xE2' && text[1] == '\x80' && text[2] == '\xAF')
        return 3; /* the narrow one, which browsers put before "PM" */
    return is_space(*text);
}

const char *text_skip_blank(const char *text)
{
    while (blank_length(text) > 0)
        text += blank_length(text);
    return text;
}

static const char *skip_joints(const char *text)
{
    for (text = text_skip_blank(text); *text == '-' || *text == '_';)
        text = text_skip_blank(text + 1);
    return text;
}

bool text_same_word(const char *a, const char *b)
{
    for (; a && b; a++, b++) {
        a = skip_joints(a);
        b = skip_joints(b);
        if (!*a || strncasecmp(a, b, 1) != 0)
            return *a == *b;
    }
    return false;
}

char *text_trim(struct arena *arena, const char *text)
{
    const char *start = text_skip_blank(text);
    const char *end = start;

    for (const char *at = start; *at; at = text_skip_blank(end))
        end = at + 1;
    return arena_strndup(arena, start, (size_t)(end - start));
}

char *text_lower(struct arena *arena, const char *text)
{
    char *lower = arena_strdup(arena, text);

    for (char *c = lower; c && *c; c++) {
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    }
    return lower;
}

char *text_word(struct arena *arena, const char *text, char joint)
{
    const char *lower = text_lower(arena, text_trim(arena, text));
    struct buf word = { 0 };

    for (const char *at = lower; *at;) {
        const char *next = text_skip_blank(at);

        if (next > at) {
            buf_putc(&word, joint);
        } else if (!is_letter(*at)) {
            buf_free(&word);
            return arena_strdup(arena, lower);
        }
        buf_putc(&word, *next);
        at = next + 1;
    }
    return buf_finish(&word, arena);
}

struct strings text_split(struct arena *arena, const char *text, char separator)
{
    const char separators[] = { separator, '\0' };
    struct strings pieces = { 0 };

    while (*text) {
        const size_t length = strcspn(text, separators);
        const char *piece = text_trim(arena, arena_strndup(arena, text, length));

        if (*piece)
            strings_add(arena, &pieces, piece);
        text += length + (text[length] != '\0');
    }
    return pieces;
}

double text_to_real(const char *text)
{
    if (!text)
        return NAN;
    const char *start = text_skip_space(text);
    const size_t decimal_length = strspn(start, "+-.0123456789eE");
    char *end = NULL;
    const double value = strtod(start, &end);

    if (end == start || end != start + decimal_length || *text_skip_space(end))
        return NAN;
    return isfinite(value) ? value : NAN;
}

int64_t text_to_integer(const char *text)
{
    const double value = text_to_real(text);

    if (isnan(value) || fabs(value) > largest_exact_integer || value != floor(value))
        return UNKNOWN;
    return (int64_t)value;
}

int64_t text_to_flag(const char *text)
{
    static const char *const yes[] = { "true", "yes", "on", "1" };
    static const char *const no[] = { "false", "no", "off", "0" };

    for (size_t i = 0; text && *text_skip_blank(text) != '-' && i < COUNT_OF(yes); i++) {
        if (text_same_word(text, yes[i]))
            return 1;
        if (text_same_word(text, no[i]))
            return 0;
    }
    return UNKNOWN;
}

size_t utf8_length(const char *text)
{
    static const uint32_t smallest_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    const size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> length);

    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0U) != 0x80)
            return 0;
        code = code << 6U | (bytes[i] & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;

    return code < smallest_of_length[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

size_t utf8_size(uint32_t code)
{
    return 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

size_t utf8_put(char *out, uint32_t code)
{
    static const unsigned char lead_bits[] = { 0, 0, 0xC0, 0xE0, 0xF0 };
    const size_t size = utf8_size(code);

    for (size_t i = size - 1; i > 0; i--) {
        out[i] = (char)(0x80U | (code & 0x3FU));
        code >>= 6U;
    }
    out[0] = (char)(lead_bits[size] | code);
    return size;
}

size_t utf8_count(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += ((unsigned char)*text & 0xC0U) != 0x80;
    return count;
}

void text_add_printable(struct buf *out, const char *text)
{
    while (*text) {
        const size_t length = utf8_length(text);

        if (is_space(*text))
            buf_putc(out, ' ');
        else if (length == 0 || is_control_code(utf8_code(text, length)))
            buf_puts(out, REPLACEMENT_CHARACTER);
        else
            buf_add(out, text, length);
        text += length ? length : 1;
    }
}

const char *text_shorten(struct arena *arena, const char *text, size_t max_characters)
{
    struct buf line = { 0 };

    if (!text)
        return NULL;
    text_add_printable(&line, text);
    if (utf8_count(buf_text(&line)) > max_characters) {
        size_t kept_bytes = 0;

        for (size_t kept = 1; kept < max_characters; kept++)
            kept_bytes += utf8_length(buf_text(&line) + kept_bytes);
        buf_truncate(&line, kept_bytes);
        buf_puts(&line, "…");
    }
    return buf_finish(&line, arena);
}

/* The number of characters to insert, delete or replace, one row of the usual table at a time. */
static int64_t edit_distance(struct arena *arena, const char *a, const char *b)
{
    const size_t columns = strlen(b) + 1;
    int64_t *row = arena_array(arena, columns, sizeof *row);

    for (size_t j = 0; j < columns; j++)
        row[j] = (int64_t)j;
    for (; *a; a++) {
        int64_t diagonal = row[0]++;

        for (size_t j = 1; j < columns; j++) {
            const int64_t replaced = diagonal + (*a != b[j - 1]);

            diagonal = row[j];
            row[j] = smaller_known(replaced, smaller_known(row[j], row[j - 1]) + 1);
        }
    }
    return row[columns - 1];
}

const char *text_suggest(struct arena *arena, const char *typed, const struct strings *candidates)
{
    const char *lower = text_lower(arena, typed);
    const char *best = NULL;
    int64_t best_distance = 3 + (int64_t)strlen(typed) / 6;

    for (size_t i = 0; i < candidates->count; i++) {
        const char *candidate = candidates->items[i];
        const bool is_its_start = strlen(lower) >= 3 && text_starts_with(candidate, lower);
        const int64_t distance = is_its_start ? 1 : edit_distance(arena, lower, candidate);

        if (distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best ? arena_printf(arena, "; did you mean '%s'?", best) : "";
}

const char *text_replace(struct arena *arena, const char *text, const char *old, const char *new)
{
    struct buf out = { 0 };

    if (!strstr(text, old))
        return text;
    for (const char *at = strstr(text, old); at; at = strstr(text, old)) {
        buf_printf(&out, "%.*s%s", (int)(at - text), text, new);
        text = at + strlen(old);
    }
    buf_puts(&out, text);
    return buf_finish(&out, arena);
}
