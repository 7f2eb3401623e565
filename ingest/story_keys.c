#include "ingest/story_keys.h"

#include <strings.h>

#include "base/phrase.h"
#include "base/text.h"

enum {
    LONGEST_COMMENT = 300
};

static bool is_gap(char c)
{
    return c == '-' || c == '_' || c == '.' || c == ' ';
}

/* What follows a word and its gap, in any case. NULL if the text does not start with it. */
static const char *after_word(const char *text, const char *word)
{
    const size_t length = strlen(word);

    if (strncasecmp(text, word, length) != 0 || !(is_gap(text[length]) || is_digit(text[length])))
        return NULL;
    return text + length + is_gap(text[length]);
}

/* The length of "12" or "2b" at the start of text; 0 for "2fa". */
static size_t number_length(const char *text)
{
    size_t length = strspn(text, "0123456789");

    if (length > 0 && is_letter(text[length]))
        length++;
    return is_alphanumeric(text[length]) ? 0 : length;
}

/* The length of a run of such numbers, as in "3-5" or "3.5". */
static size_t numbers_length(const char *text)
{
    size_t length = number_length(text);

    while (length > 0 && is_gap(text[length]) && number_length(text + length + 1) > 0)
        length += 1 + number_length(text + length + 1);
    return length;
}

static bool cut_retrospective(char *name)
{
    static const char *const words[] = { "retrospective", "retro", NULL };

    for (size_t i = strlen(name); i-- > 0;) {
        if (!is_gap(name[i]))
            continue;
        if (!text_is_one_of(name + i + 1, words))
            return false;
        name[i] = '\0';
        return true;
    }
    return false;
}

struct epic_key sprint_epic_key(struct arena *arena, const char *key)
{
    const char *rest = after_word(key, "epic");
    char *name = arena_strdup(arena, text_or(rest, key));
    struct epic_key epic = { .id = name, .is_retrospective = cut_retrospective(name) };
    const size_t length = numbers_length(name);

    /* "4-retrospective" does without the word, but "4-7-run-retrospective" is a story. */
    if (!*name || (!rest && (!epic.is_retrospective || name[number_length(name)])))
        return (struct epic_key){ 0 };
    if (length > 0 && name[length]) {
        name[length] = '\0';
        epic.slug = name + length + 1;
    }
    return epic;
}

const char *sprint_plain_id(struct arena *arena, const char *id)
{
    char *plain = text_lower(arena, id);

    for (char *c = plain; *c; c++) {
        if (is_gap(*c))
            *c = '-';
    }
    return plain;
}

static const char *without_kind(const char *key)
{
    return text_or(after_word(key, "story"), text_or(after_word(key, "epic"), key));
}

/* Whether the plain key goes on with a story's number after this many characters. */
static bool is_numbered_after(const char *key, size_t length)
{
    return key[length] == '-' && number_length(key + length + 1) > 0;
}

const char *sprint_story_epic(struct arena *arena, const char *key, const struct map *epics,
                              const char *above)
{
    const char *plain = sprint_plain_id(arena, without_kind(key));
    const size_t first = number_length(plain);

    /* "3-5-1-x" may be story 1 of epic 3-5, or a part of story 5 of epic 3. */
    if (above && text_starts_with(plain, sprint_plain_id(arena, above)) &&
        is_numbered_after(plain, strlen(above)))
        return above;
    for (size_t length = numbers_length(plain); length > 0; length--) {
        const char *epic = is_numbered_after(plain, length)
                               ? map_get(epics, arena_strndup(arena, plain, length))
                               : NULL;

        if (epic)
            return epic;
    }
    const char *number = arena_strndup(arena, plain, first);

    if (first > 0 && is_numbered_after(plain, first))
        return number;
    /* A story of debt, such as "TD-18-17", names its epic wherever it stands. */
    if (!above && text_starts_with(plain, "td-"))
        return sprint_story_epic(arena, plain + strlen("td-"), epics, NULL);
    /* "1-login" under another epic, but not "404-page". */
    return text_or(map_get(epics, number), above);
}

const char *sprint_story_number(struct arena *arena, const char *key)
{
    const char *name = without_kind(key);
    const size_t length = numbers_length(name);

    return length > 0 ? sprint_plain_id(arena, arena_strndup(arena, name, length)) : NULL;
}

const char *sprint_slug_title(struct arena *arena, const char *key)
{
    const char *name = without_kind(key);
    char *words = arena_strdup(arena, name + numbers_length(name));

    for (char *gap = strpbrk(words, "-_"); gap; gap = strpbrk(gap, "-_"))
        *gap = ' ';
    words = text_trim(arena, words);
    return *words ? phrase_capitalised(arena, words) : NULL;
}

static bool is_in_capitals(const char *text)
{
    return !strpbrk(text, "abcdefghijklmnopqrstuvwxyz");
}

/* Remarks such as "(7 stories)" or "- DEFERRED" come and go, and are not the name. */
static char *without_remarks(struct arena *arena, const char *text)
{
    char *title = text_trim(arena, text);

    for (size_t i = strlen(title); i-- > 1;) {
        const char last = title[strlen(title) - 1];
        const bool is_rule = !title[i + 1] && strchr("=-* ", last);
        const bool is_bracketed =
            (title[i] == '(' && last == ')') || (title[i] == '[' && last == ']');

        if (is_rule || (is_bracketed && title[i - 1] == ' ') ||
            (text_starts_with(title + i, " - ") && is_letter(title[i + 3]) &&
             is_in_capitals(title + i)))
            title[i] = '\0';
    }
    return title;
}

static void read_comment(struct arena *arena, const char *comment, struct map *titles)
{
    const char *name = after_word(comment + strspn(comment, "#=-* \t"), "epic");
    const size_t length = name ? numbers_length(name) : 0;

    /* Without the space, it is an entry that was commented out. */
    if (length == 0 || name[-1] != ' ')
        return;
    const char *rest = text_skip_space(name + length);
    const char *id = sprint_plain_id(arena, arena_strndup(arena, name, length));

    if ((*rest == ':' || *rest == '-') && !map_get(titles, id))
        map_put(arena, titles, id,
                without_remarks(arena, text_shorten(arena, rest + 1, LONGEST_COMMENT)));
}

struct map sprint_comment_titles(struct arena *arena, const char *text)
{
    /* Notes in the file's header also name epics, but they give no titles. */
    const char *entries = text_or(strstr(text, "\ndevelopment_status"), text);
    const struct strings lines = text_split(arena, entries, '\n');
    struct map titles = { 0 };

    for (size_t i = 0; i < lines.count; i++) {
        if (lines.items[i][0] == '#')
            read_comment(arena, lines.items[i], &titles);
    }
    return titles;
}
