/* Comparing, parsing and cleaning text. Nothing here depends on the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buf.h"

/* These accept NULL, which equals only NULL, sorts first and matches nothing. */
bool text_equal(const char *a, const char *b);
int text_compare(const char *a, const char *b);
bool text_ends_with(const char *text, const char *suffix);

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether text starts like the shape, in which 0 stands for any digit. */
bool text_has_shape(const char *text, const char *shape);

/* Whether text is among the words, which end with NULL. Letter case is ignored. */
bool text_is_one_of(const char *text, const char *const *words);

/* Whether it holds one of the phrases, which end with NULL. Letter case counts. */
static inline bool text_holds_any(const char *text, const char *const *phrases)
{
    while (*phrases && !strstr(text, *phrases))
        phrases++;
    return *phrases != NULL;
}

/* Whether they differ only in letter case, spaces, hyphens and underscores. NULL matches nothing.
 */
bool text_same_word(const char *a, const char *b);

/* Orders runs of digits by value, so that "log-9" comes before "log-10". */
int text_compare_naturally(const char *a, const char *b);

/* The same, for sorting an array of strings. */
int text_order_naturally(const void *a, const void *b);

static inline const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}

static inline bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

const char *text_skip_space(const char *text);

/* These two also take a non-breaking space for a space. */
const char *text_skip_blank(const char *text);
char *text_trim(struct arena *arena, const char *text);

char *text_lower(struct arena *arena, const char *text);

/* Trimmed and in lower case. A few plain words, such as "In Progress", are joined into one. */
char *text_word(struct arena *arena, const char *text, char joint);

/* The text with each `old` in it, which must not be empty, turned into `new`. */
const char *text_replace(struct arena *arena, const char *text, const char *old, const char *new);

/* The trimmed, non-empty pieces between separators. */
struct strings text_split(struct arena *arena, const char *text, char separator);

/* NAN unless the whole text is a decimal number. */
double text_to_real(const char *text);

/* UNKNOWN unless the whole text is a whole number. "12.0" is one. */
int64_t text_to_integer(const char *text);

/* 1 or 0 for true, yes, on and their opposites; else UNKNOWN. */
int64_t text_to_flag(const char *text);

/* The length of the UTF-8 character at text, or 0 if the bytes are not one. */
size_t utf8_length(const char *text);
size_t utf8_count(const char *text);

#define UTF8_MOST_BYTES 4

/* The bytes that a character takes. The second also writes them, without a terminator. */
size_t utf8_size(uint32_t code);
size_t utf8_put(char *out, uint32_t code);

/* The code of the valid UTF-8 character at text, which has this length. */
static inline uint32_t utf8_code(const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    uint32_t code = length == 1 ? bytes[0] : bytes[0] & (0x7FU >> length);

    for (size_t i = 1; i < length; i++)
        code = code << 6U | (bytes[i] & 0x3FU);
    return code;
}

/* Whether the character acts on the text around it. */
static inline bool is_control_code(uint32_t code)
{
    const bool drives_terminals = code < ' ' || (code >= 0x7F && code < 0xA0);
    const bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    const bool is_forbidden_in_xml = code == 0xFFFE || code == 0xFFFF;

    return drives_terminals || breaks_or_reorders || is_forbidden_in_xml;
}

/* Appends text as one line of valid UTF-8 without control characters. */
void text_add_printable(struct buf *out, const char *text);

/* One printable line of at most max_characters, ending in an ellipsis if it was cut. */
const char *text_shorten(struct arena *arena, const char *text, size_t max_characters);

/* "; did you mean 'x'?" for the candidate that typed most likely stands for, else "". */
const char *text_suggest(struct arena *arena, const char *typed, const struct strings *candidates);

#endif
