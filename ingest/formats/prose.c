#include "ingest/formats/prose.h"

#include <fnmatch.h>
#include <strings.h>

bool choice_next(struct choice *choice)
{
    if (!choice->rest)
        return false;
    const size_t length = strcspn(choice->rest, "|");

    if (length >= sizeof choice->word)
        bug("a word of '%s' is too long", choice->rest);
    memcpy(choice->word, choice->rest, length);
    choice->word[length] = '\0';
    choice->rest = choice->rest[length] ? choice->rest + length + 1 : NULL;
    return true;
}

bool is_any(const char *text, const char *words)
{
    for (struct choice each = { words }; text && choice_next(&each);) {
        if (strcasecmp(text, each.word) == 0)
            return true;
    }
    return false;
}

bool holds_any(const char *text, const char *words)
{
    for (struct choice each = { words }; text && choice_next(&each);) {
        if (strstr(text, each.word))
            return true;
    }
    return false;
}

bool ends_with_any(const char *text, const char *words)
{
    for (struct choice each = { words }; choice_next(&each);) {
        if (text_ends_with(text, each.word))
            return true;
    }
    return false;
}

bool matches(const char *text, const char *globs)
{
    for (struct choice each = { globs }; text && choice_next(&each);) {
        if (fnmatch(each.word, text, 0) == 0)
            return true;
    }
    return false;
}

const char *after_any(const char *text, const char *words)
{
    for (struct choice each = { words }; choice_next(&each);) {
        if (text_starts_with(text, each.word))
            return text + strlen(each.word);
    }
    return NULL;
}

const char *skip_any(const char *text, const char *words)
{
    return text_or(after_any(text, words), text);
}

const char *meaning_of(const char *text, const struct meaning *table)
{
    while (table->globs && !matches(text, table->globs))
        table++;
    return table->word;
}

char *copy_to(struct arena *arena, const char *text, const char *end)
{
    return arena_strndup(arena, text, (size_t)(end - text));
}

char *copy_until(struct arena *arena, const char *text, const char *stops)
{
    return arena_strndup(arena, text, strcspn(text, stops));
}

const char *after_bullet(const char *line)
{
    const size_t digits = strspn(line, DIGITS);
    const char *sign = line + digits;

    if (!*sign || !strchr(digits > 0 ? ".)" : "-*+", *sign) || !is_space(sign[1]))
        return NULL;
    return text_skip_space(sign + 1);
}

const char *after_signs(const char *text, const char *punctuation)
{
    while (*text) {
        const bool is_sign = text_starts_with(text, "\xE2") || text_starts_with(text, "\xF0\x9F") ||
                             text_starts_with(text, "\xEF\xB8");

        if (!strchr(punctuation, *text) && !(is_sign && utf8_length(text) > 0))
            break;
        text += utf8_length(text);
    }
    return text;
}

const char *first_letter(const char *text)
{
    while (*text && !is_letter(*text))
        text++;
    return text;
}
