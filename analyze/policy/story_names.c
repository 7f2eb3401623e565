/*
 * Text is cut into words of letters and digits. Words with a single "-", "." or "_" between them
 * are linked, and a name is a row of linked words: so 4.1 is 4-1, and neither is a part of 4-10.
 */
#include "analyze/policy/story_names.h"

#include "base/text.h"

enum {
    MOST_WORDS_IN_NAME = 24,
    MOST_IN_RANGE = 40
};

struct entry {
    const char *id;
    void *story; /* NULL if the name is ambiguous */
};

struct word {
    size_t start;
    size_t end;
    bool is_linked; /* to the word before it */
};

struct reading {
    struct arena *arena;
    const struct story_names *names;
    enum name_source source;
    const char *text;
    char *plain; /* in lower case, with "-" for every link */
    ARRAY(struct word) words;
};

static bool is_word_character(char c)
{
    return is_digit(c) || is_letter(c) || (unsigned char)c >= 0x80;
}

static struct reading read_words(struct arena *arena, const char *text)
{
    struct reading reading = { .arena = arena, .text = text, .plain = text_lower(arena, text) };

    for (size_t at = 0; text[at]; at++) {
        if (!is_word_character(text[at]))
            continue;
        struct word word = { .start = at };

        word.is_linked = at >= 2 && strchr("-._", text[at - 1]) && is_word_character(text[at - 2]);
        if (word.is_linked)
            reading.plain[at - 1] = '-';
        while (is_word_character(text[at + 1]))
            at++;
        word.end = at + 1;
        *ARRAY_PUSH(arena, &reading.words) = word;
    }
    return reading;
}

/* The words from first up to end, as a key. */
static const char *name_of(const struct reading *reading, size_t first, size_t end)
{
    const size_t start = reading->words.items[first].start;

    return arena_strndup(reading->arena, reading->plain + start,
                         reading->words.items[end - 1].end - start);
}

static bool is_linked(const struct reading *reading, size_t index)
{
    return index < reading->words.count && reading->words.items[index].is_linked;
}

/* "12", or "2b". */
static bool is_number(const struct reading *reading, size_t index)
{
    const struct word *word = &reading->words.items[index];
    const size_t digits = strspn(reading->plain + word->start, "0123456789");

    return digits > 0 && word->start + digits + 1 >= word->end;
}

/* Where the row of numbers that begins at a word ends; at that word if it is none. */
static size_t end_of_number(const struct reading *reading, size_t first)
{
    size_t end = first;

    while (end < reading->words.count && (end == first || is_linked(reading, end)) &&
           is_number(reading, end))
        end++;
    return end;
}

const char *story_number(struct arena *arena, const char *id)
{
    const struct reading reading = read_words(arena, id);
    const size_t end = end_of_number(&reading, 0);

    return end > 1 ? arena_strndup(arena, id, reading.words.items[end - 1].end) : id;
}

static bool follows(const struct reading *reading, size_t index, const char *const *words)
{
    return index > 0 && text_is_one_of(name_of(reading, index - 1, index), words);
}

static bool follows_story(const struct reading *reading, size_t index)
{
    static const char *const words[] = { "story", "stories", NULL };

    return follows(reading, index, words) &&
           reading->words.items[index].start - reading->words.items[index - 1].end <= 2;
}

static void add_number(struct arena *arena, struct map *map, const char *number,
                       struct entry *entry)
{
    const struct entry *known = map_get(map, number);

    if (known && !text_equal(known->id, entry->id))
        entry = arena_alloc(arena, sizeof *entry);
    map_put(arena, map, number, entry);
}

void story_names_add(struct arena *arena, struct story_names *names, const char *id,
                     const char *epic, void *story)
{
    const struct reading reading = read_words(arena, id);
    const struct reading of_epic = read_words(arena, text_or(epic, ""));

    if (reading.words.count == 0)
        return;
    struct entry *entry = arena_alloc(arena, sizeof *entry);
    const size_t first = reading.words.count > 1 && follows_story(&reading, 1) ? 1 : 0;
    const size_t end = end_of_number(&reading, first);
    const size_t short_end = first + (size_t)larger((int64_t)end_of_number(&of_epic, 0), 1) + 1;

    *entry = (struct entry){ name_of(&reading, 0, reading.words.count), story };
    map_put(arena, &names->by_id, entry->id, entry);
    if (end > first)
        add_number(arena, &names->by_number, name_of(&reading, first, end), entry);
    if (end > short_end)
        add_number(arena, &names->by_short_number, name_of(&reading, first, short_end), entry);
}

/* An id of one plain word, such as "search", is also just a word. */
static bool may_be_id(const struct reading *reading, size_t first, size_t end, const char *name)
{
    if (end_of_number(reading, first) >= end)
        return false;
    if (strpbrk(name, "0123456789"))
        return !is_linked(reading, end) || !is_number(reading, end) || !is_number(reading, end - 1);
    if (end - first > 1 || follows_story(reading, first))
        return !is_linked(reading, end) &&
               (!is_linked(reading, first) || follows_story(reading, first));
    return reading->source != NAME_IN_SUBJECT && !is_linked(reading, first) &&
           end == reading->words.count;
}

/* The longest id that begins at the word. */
static const struct entry *find_id(const struct reading *reading, size_t first, size_t *end)
{
    size_t last = first + 1;

    while (is_linked(reading, last) && last - first < MOST_WORDS_IN_NAME)
        last++;
    for (; last > first; last--) {
        const char *name = name_of(reading, first, last);
        const struct entry *entry = map_get(&reading->names->by_id, name);

        if (entry && may_be_id(reading, first, last, name)) {
            *end = last;
            return entry;
        }
    }
    return NULL;
}

/* "feature/4-1", and in a branch also "4-1-carts" and "ann/4-1". */
static bool begins_branch_part(const struct reading *reading, size_t first)
{
    static const char *const work[] = { "feature", "feat", "fix", "bugfix", NULL };
    static const char *const other[] = { "release", "releases", "version", "support", "stable",
                                         "hotfix",  "epic",     "epics",   NULL };
    const bool follows_slash =
        first > 0 && reading->text[reading->words.items[first].start - 1] == '/';

    if (reading->source == NAME_IN_BRANCH)
        return first == 0 || (follows_slash && !follows(reading, first, other));
    return follows_slash && follows(reading, first, work);
}

/* Without the word "story", a number needs a place in which it cannot be a version or a range. */
static bool stands_as_label(const struct reading *reading, size_t first, size_t end)
{
    static const char *const merge[] = { "merge", NULL };
    const char *start = reading->text + reading->words.items[first].start;
    const char *after = reading->text + reading->words.items[end - 1].end;
    const bool is_dotted = memchr(start, '.', (size_t)(after - start)) != NULL;

    if (reading->source == NAME_IN_FIELD)
        return first == 0 && (end - first > 1 || end == reading->words.count);
    if (end - first < 2)
        return false;
    if (first == 1 && start[-1] == '(' && text_starts_with(after, "):"))
        return true;
    if (is_dotted)
        return false;
    if (first == 0 || (first == 1 && follows(reading, first, merge))) {
        if (*after == ':' || *after == ']')
            return true;
    }
    return begins_branch_part(reading, first);
}

static const struct entry *find_number(const struct reading *reading, size_t first, size_t end)
{
    const char *number = name_of(reading, first, end);
    const struct entry *entry = map_get(&reading->names->by_number, number);

    return entry ? entry : map_get(&reading->names->by_short_number, number);
}

/* Whether only ",", "&", "+", "/" or "and" stands between two words, after any "(remark)". */
static bool continues_list(const struct reading *reading, size_t end_of_last, size_t next)
{
    static const char *const links[] = { ",", "&", "+", "/", "and", ", and", NULL };
    const size_t from = reading->words.items[end_of_last - 1].end;
    const size_t length = reading->words.items[next].start - from;

    if (next - end_of_last > MOST_WORDS_IN_NAME)
        return false;
    const char *gap =
        text_trim(reading->arena, arena_strndup(reading->arena, reading->text + from, length));
    const char *close = *gap == '(' ? strchr(gap, ')') : NULL;

    return text_is_one_of(close ? text_skip_space(close + 1) : gap, links);
}

/* Writes out a range such as "8.1-8.3" up to its last story, and gives where that begins. */
static const char *spell_range(struct arena *arena, struct buf *out, const char *text)
{
    static const char *const links[] = { "-", "–", "..", " - ", " – ", " to ", " through " };
    const size_t digits = strspn(text, "0123456789");
    char *rest = NULL;

    if (digits == 0 || (text[digits] != '.' && text[digits] != '-') || !is_digit(text[digits + 1]))
        return text;
    const char *epic = arena_strndup(arena, text, digits + 1);
    const long first = strtol(text + digits + 1, &rest, 10);

    for (size_t i = 0; i < COUNT_OF(links); i++) {
        if (!text_starts_with(rest, links[i]) || !text_starts_with(rest + strlen(links[i]), epic))
            continue;
        const char *end = rest + strlen(links[i]);
        const long last = strtol(end + digits + 1, NULL, 10);

        if (last <= first || last - first > MOST_IN_RANGE)
            return text;
        for (long number = first; number < last; number++)
            buf_printf(out, "%s%ld, ", epic, number);
        return end;
    }
    return text;
}

/* Only after the plural: "move story 8.1 to 8.3" is no range. */
static const char *spell_ranges(struct arena *arena, const char *text)
{
    const char *lower = text_lower(arena, text);
    const char *plural = strstr(lower, "stories");
    struct buf out = { 0 };

    if (!plural)
        return text;
    for (const char *at = text; *at; at++) {
        if (at - text > plural - lower && at[-1] == ' ')
            at = spell_range(arena, &out, at);
        buf_putc(&out, *at);
    }
    return buf_finish(&out, arena);
}

static void add_once(struct arena *arena, struct named_stories *found, void *story)
{
    for (size_t i = 0; i < found->count; i++) {
        if (found->items[i] == story)
            return;
    }
    *ARRAY_PUSH(arena, found) = story;
}

struct named_stories story_names_find(struct arena *arena, const struct story_names *names,
                                      const char *text, enum name_source source)
{
    struct reading reading = read_words(arena, spell_ranges(arena, text_or(text, "")));
    struct named_stories found = { 0 };
    size_t end_of_list = 0;     /* of the numbers after "story" so far */
    bool is_list_plain = false; /* its numbers have one part each */

    reading.names = names;
    reading.source = source;
    for (size_t first = 0; first < reading.words.count;) {
        size_t end = end_of_number(&reading, first);
        const struct entry *entry = find_id(&reading, first, &end);
        const bool is_listed = follows_story(&reading, first) ||
                               (end_of_list > 0 && is_list_plain == (end == first + 1) &&
                                continues_list(&reading, end_of_list, first));

        if (!entry && end > first && (is_listed || stands_as_label(&reading, first, end)))
            entry = find_number(&reading, first, end);
        if (is_listed && end > first) {
            end_of_list = end;
            is_list_plain = end == first + 1;
        }
        if (entry && entry->story)
            add_once(arena, &found, entry->story);
        first = end > first ? end : first + 1;
    }
    return found;
}
