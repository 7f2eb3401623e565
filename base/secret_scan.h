/* What the searches for credentials and for home folders share. */
#ifndef BASE_SECRET_SCAN_H
#define BASE_SECRET_SCAN_H

#include <strings.h>

#include "base/redact.h"
#include "base/text.h"

#define QUOTES "\"'`"
/* As a mark: any letter beyond ASCII from the Latin or Cyrillic alphabets. */
#define ACCENTS "\xC3"
#define WORD_ENDS " \t\r\n<>" QUOTES

enum {
    LONGEST_NAME = 64,
    LONGEST_LOOK = 1024 /* ahead, so that no text takes quadratic time */
};

struct cursor {
    const char *text;
    const char *floor; /* no secret starts before this */
    const char *at;
};

static const struct secret none = { 0 };

static inline bool is_in(char c, const char *set)
{
    return c && strchr(set, c);
}

static inline bool opens_with(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool is_in_word(char c, const char *marks)
{
    const bool is_accented = (unsigned char)c >= 0x80 && (unsigned char)c < 0xE0;

    return is_alphanumeric(c) || (is_accented ? strstr(marks, ACCENTS) != NULL : is_in(c, marks));
}

/* Over letters, digits and the marks. */
static inline const char *skip_word(const char *at, const char *marks)
{
    const char *const start = at;

    while (at - start < LONGEST_LOOK && is_in_word(*at, marks))
        at++;
    return at;
}

static inline const char *skip_until(const char *at, const char *ends)
{
    const char *const start = at;

    while (*at && at - start < LONGEST_LOOK && !is_in(*at, ends))
        at++;
    return at;
}

/* Test ids and JSON write a line end as \n, and its letter is no part of the next word. */
static inline bool follows_word(const struct cursor *cursor)
{
    const char *at = cursor->at;
    const bool follows_escape = at - cursor->text >= 2 && at[-2] == '\\' && is_in(at[-1], "nrt");

    return at > cursor->text && is_alphanumeric(at[-1]) && !follows_escape;
}

/* At a slash. Within a path, as in app/home/page.tsx, "home" is just a folder. */
struct secret secret_home_folder(const struct cursor *cursor);

#endif
