#include "ingest/formats/verdicts/entry.h"

#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/prose.h"
#include "ingest/formats/review/text.h"
#include "ingest/formats/verdicts/label.h"

#define DIGITS "0123456789"

enum {
    SPECIFIED_CELLS = 4, /* severity, id, section, title */
    LONGEST_CAPTION = 60
};

/* Such as "2", "2 findings (both fixed)" or "2, P1: 3", but not "1,212 rows are lost". */
static bool is_count(const char *text)
{
    const size_t digits = strspn(text, DIGITS);
    const char *rest = text + digits;

    if (digits == 0)
        return false;
    if (text_starts_with(rest, " finding")) {
        rest += strlen(" finding");
        rest = text_skip_space(rest + (*rest == 's'));
        return !is_letter(*rest) || text_starts_with(rest, "total") || *text == '0';
    }
    if (*rest && !strchr(",)", *rest))
        return false;
    rest += strspn(rest, DIGITS ",):. ");
    return !is_letter(*rest) || label_at(rest);
}

bool entry_opens_like_count(const char *title)
{
    const char *start = after_signs(title, " (-");
    const char *rest = start + strspn(start, DIGITS);

    return rest > start && (*rest == ',' || *rest == ')' || text_starts_with(rest, " finding"));
}

static bool says_nothing_found(struct arena *arena, const char *title)
{
    static const char *const phrases[] = { "",
                                           "none",
                                           "n/a",
                                           "no issues",
                                           "no findings",
                                           "no issues found",
                                           "none found",
                                           "no findings found",
                                           NULL };
    const char *start = after_signs(title, " (-");
    const size_t length = strcspn(start, ".)");

    return is_count(start) || (strlen(start + length) <= 2 &&
                               text_is_one_of(arena_strndup(arena, start, length), phrases));
}

void entry_locate(struct arena *arena, const char *text, struct view_issue *issue)
{
    const size_t drive = path_has_drive(text) ? strlen("C:") : 0;
    const size_t length = drive + strcspn(text + drive, ": ");
    const char *file = arena_strndup(arena, text, length);
    const size_t digits = text[length] == ':' ? strspn(text + length + 1, DIGITS) : 0;

    if (digits == 0 || !strpbrk(file, "./\\"))
        return;
    issue->file = file;
    issue->line = text_to_integer(arena_strndup(arena, text + length + 1, digits));
}

static struct entry item(struct arena *arena, const char *label, const char *title)
{
    struct entry entry = { ENTRY_ITEM, { .label = label, .title = title, .line = UNKNOWN } };

    if (says_nothing_found(arena, title))
        entry.kind = ENTRY_FILLER;
    entry_locate(arena, title, &entry.issue);
    return entry;
}

/*
 * Empty cells are kept, so that columns stay in line. A bar within code parts nothing, nor does
 * one in the title, which outside a table is the rest of the line.
 */
static struct strings split_cells(struct arena *arena, const char *text)
{
    struct strings cells = { 0 };

    for (const char *at = text + (*text == '|'); *at; at += *at == '|') {
        const char *start = at;

        if (*text != '|' && cells.count == SPECIFIED_CELLS - 1)
            at += strlen(at);
        for (; *at && *at != '|'; at++) {
            if (*at == '`' && strchr(at + 1, '`'))
                at = strchr(at + 1, '`');
            else if (*at == '\\' && at[1])
                at++;
        }
        strings_add(arena, &cells,
                    review_plain(arena, arena_strndup(arena, start, (size_t)(at - start))));
    }
    return cells;
}

static bool read_head(const struct strings *cells, struct entry_columns *columns)
{
    static const char *const keys[] = { "severity", "sev", "priority", "id", "#", NULL };
    static const char *const titles[] = { "title",    "finding",          "summary",
                                          "issue",    "description",      "problem",
                                          "one line", "one-line summary", NULL };
    static const char *const places[] = { "file", "location", "file:line", NULL };
    struct entry_columns found = { 0 };
    bool has_key = false;

    for (size_t i = cells->count; i > 0; i--) {
        const char *cell = cells->items[i - 1];

        if (label_at(cell))
            return false;
        has_key = has_key || text_is_one_of(cell, keys);
        if (text_is_one_of(cell, titles) && (i > 1 || found.title == 0))
            found.title = i;
        if (text_is_one_of(cell, places))
            found.place = i;
    }
    if (has_key || found.title > 0)
        *columns = found;
    return has_key || found.title > 0;
}

/* A cell that is a severity and no more, else the first that starts with one, as "P1-2" does. */
static const char *label_among(const struct strings *cells, size_t title)
{
    const char *in_id = NULL;

    for (size_t i = 0; i < cells->count; i++) {
        const char *cell = after_signs(cells->items[i], " [(");
        const char *label = i == title ? NULL : label_at(cell);

        if (label && !*after_signs(cell + strlen(label), " ])"))
            return label;
        if (!in_id && i < 2)
            in_id = label;
    }
    return in_id;
}

static struct entry read_cells(struct arena *arena, const struct strings *cells,
                               struct entry_columns *columns)
{
    const char *all = strings_join(arena, cells, "");

    if (all[strspn(all, ":- ")] == '\0' || read_head(cells, columns))
        return (struct entry){ ENTRY_FILLER };
    const bool has_title = columns->title > 0 && columns->title <= cells->count;
    const size_t title = (has_title ? columns->title : cells->count) - 1;
    struct entry entry = item(arena, label_among(cells, title), cells->items[title]);

    if (columns->place > 0 && columns->place <= cells->count)
        entry_locate(arena, cells->items[columns->place - 1], &entry.issue);
    return entry;
}

/* "High: x", "[high] x" and "HIGH x" open with a severity, but "High load on x" does not. */
static bool is_set_apart(const char *text, const char *label)
{
    const char *rest = text + strlen(label);
    const bool is_shouted = text[1] < 'a';

    if (rest[0] == '-' && is_letter(rest[1]))
        return is_shouted;
    return is_shouted || !is_letter(*text_skip_space(rest));
}

static struct entry read_text(struct arena *arena, const char *plain)
{
    const char *start = after_signs(plain, " [(");
    const size_t first_word = strcspn(start, " ");

    /* An id may come first: "F1 [P0] ...". */
    if (!label_at(start) && strcspn(start, DIGITS) < first_word)
        start = after_signs(start + first_word, " [(-");
    const char *label = label_at(start);

    if (!label || !is_set_apart(start, label))
        return item(arena, NULL, plain);
    const char *rest = start + strlen(label);

    if (*rest == '-')
        rest += strcspn(rest, " :]");
    rest = after_signs(rest, " ]):-");
    if (!*rest)
        return (struct entry){ ENTRY_CAPTION, { label } };
    return item(arena, label, text_starts_with(rest, ". ") ? rest + 2 : rest);
}

/* Such as "**P1 (fix before merge):**" or "#### High priority". NULL for any other line. */
static const char *caption_label(const char *line, const char *plain)
{
    const char *start = after_signs(plain, " [");
    const char *label = label_at(start);
    const bool stands_out = *line == '#' || text_ends_with(line, "**") || text_ends_with(line, ":");

    if (!label || !stands_out || strlen(plain) > LONGEST_CAPTION)
        return NULL;
    return start[strlen(label)] == '-' && start[strlen(label) + 1] != ' ' ? NULL : label;
}

struct entry entry_read(struct arena *arena, const char *line, struct entry_columns *columns)
{
    const char *text = text_or(after_bullet(line), line);
    const bool is_listed = text != line;
    const char *plain = review_plain(arena, text);
    const struct strings cells = split_cells(arena, text);

    if (cells.count > 1 && (*text == '|' || !strchr(after_signs(cells.items[0], " "), ' ')))
        return read_cells(arena, &cells, columns);
    const char *caption = is_listed ? NULL : caption_label(line, plain);

    if (caption)
        return (struct entry){ ENTRY_CAPTION, { caption } };
    struct entry entry = read_text(arena, plain);

    if (*line == '#' || (!is_listed && entry.kind == ENTRY_ITEM && !entry.issue.label))
        entry.kind = ENTRY_PROSE;
    return entry;
}
