#include "analyze/turn_limits/source/names.h"

#include "base/text.h"

static int folded(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static const char *skip_joiners(const char *text)
{
    while (*text == '_' || *text == '-')
        text++;
    return text;
}

/* What follows the word at the start of the text, or NULL if it is not there. */
static const char *after_word(const char *text, const char *word)
{
    for (word = skip_joiners(word); *word; word = skip_joiners(word + 1)) {
        text = skip_joiners(text);
        if (folded(*text) != folded(*word))
            return NULL;
        text++;
    }
    return text;
}

bool name_contains(const char *text, const char *word)
{
    const int lower = folded(*skip_joiners(word));
    const char initials[] = { (char)lower, (char)(is_letter((char)lower) ? lower - 'a' + 'A' : 0),
                              '\0' };

    for (text = strpbrk(text, initials); text; text = strpbrk(text + 1, initials)) {
        if (after_word(text, word))
            return true;
    }
    return false;
}

bool name_contains_any(const char *text, const struct strings *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (name_contains(text, keys->items[i]))
            return true;
    }
    return false;
}

bool name_equals(const char *a, const char *b)
{
    const char *rest = after_word(a, b);

    return rest && !*skip_joiners(rest);
}

const char *name_folded(struct arena *arena, const char *name)
{
    char *spelling = arena_alloc(arena, strlen(name) + 1);
    size_t length = 0;

    for (name = skip_joiners(name); *name; name = skip_joiners(name + 1))
        spelling[length++] = (char)folded(*name);
    return spelling;
}

bool name_is_key(const char *name, const struct strings *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (name_equals(name, keys->items[i]))
            return true;
    }
    return false;
}

bool name_is_limit(const char *name, const struct strings *keys)
{
    static const char *const outcomes[] = { "error",   "exceeded", "reached", "exhausted",
                                            "message", "warning",  "retries" };

    if (!name_contains_any(name, keys) || strpbrk(name, " \n=:${/"))
        return false;
    if (name_is_key(name, keys))
        return true;
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (name_contains(name, outcomes[i]))
            return false;
    }
    return !text_ends_with(name, "_hit") && !text_ends_with(name, "_hits") &&
           !after_word(name, "hit") && !text_starts_with(name, "is_") &&
           !text_starts_with(name, "has_");
}

bool name_is_constant(const char *name)
{
    return !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") && is_letter(*skip_joiners(name));
}
