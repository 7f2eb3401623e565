/* One agent's review in Markdown. Only its index is read: the prose repeats each finding. */
#include <strings.h>

#include "base/outline.h"
#include "base/pasted.h"
#include "ingest/formats/review/review.h"
#include "ingest/formats/verdicts/verdicts.h"

#define VERDICT_KEYS "verdict|overall verdict|final verdict"
#define KEY_COLUMNS "severity|sev|priority|id|#"
#define TITLE_COLUMNS "title|finding|summary|issue|description|problem|one line|one-line summary"
#define NOTHING_FOUND "|none|n/a|no issues|no findings|no issues found|none found|no findings found"

enum {
    LONGEST_LINE = 2000,
    LONGEST_CAPTION = 60,
    SPECIFIED_CELLS = 4,                /* severity, id, section, title */
    FORMER_BYTES = INPUT_HEAD_BYTES + 4 /* how much of a report format 1 made its id from */
};

/* One line of the index, in any of the forms that models give it. */
enum entry_kind {
    ENTRY_PROSE,
    ENTRY_FILLER,  /* a table's head, a count, or "none" */
    ENTRY_CAPTION, /* a severity for the items below it */
    ENTRY_ITEM     /* a finding, which may lack a severity */
};

struct entry {
    enum entry_kind kind;
    struct issue issue;
};

struct reader {
    struct arena *arena;
    struct view *view;
    bool is_former; /* it reads as format 1 did, to know the id that it gave */
    bool has_count_like_item;

    struct outline outline;
    const char *line; /* trimmed; NULL at the end */
    size_t indent;
    int64_t number;
    bool follows_gap;

    size_t title_column; /* as a table's head gave them, counted from 1 */
    size_t place_column;
    const char *caption;
    size_t item_indent; /* of the first item; what lies deeper only explains an item */
    size_t items;
    size_t rated_items;
};

/* Such as "2", "2 findings (both fixed)" or "2, P1: 3", but not "1,212 rows are lost". */
static bool is_count(const char *text)
{
    const size_t digits = strspn(text, DIGITS);
    const char *rest = text + digits;

    if (digits == 0)
        return false;
    if (text_starts_with(rest, " finding")) {
        rest = text_skip_space(skip_any(rest, " findings| finding"));
        return !is_letter(*rest) || text_starts_with(rest, "total") || *text == '0';
    }
    if (*rest && !strchr(",)", *rest))
        return false;
    rest += strspn(rest, DIGITS ",):. ");
    return !is_letter(*rest) || label_at(rest);
}

/* Whether a title starts as "1,212 rows" does. Format 1 left such entries out of a review's id. */
static bool opens_like_count(const char *title)
{
    const char *start = after_signs(title, " (-");
    const char *rest = start + strspn(start, DIGITS);

    return rest > start && after_any(rest, ",|)| finding");
}

static struct entry item(struct arena *arena, const char *label, const char *title)
{
    const char *start = after_signs(title, " (-");
    const char *phrase = copy_until(arena, start, ".)");
    struct entry entry = { ENTRY_ITEM, { .label = label, .summary = title } };

    if (is_count(start) || (strlen(start) <= strlen(phrase) + 2 && is_any(phrase, NOTHING_FOUND)))
        entry.kind = ENTRY_FILLER;
    view_locate(arena, title, &entry.issue);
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
        strings_add(arena, &cells, review_plain(arena, copy_to(arena, start, at)));
    }
    return cells;
}

static bool read_head(struct reader *reader, const struct strings *cells)
{
    size_t title = 0;
    size_t place = 0;
    bool has_key = false;

    for (size_t i = cells->count; i > 0; i--) {
        const char *cell = cells->items[i - 1];

        if (label_at(cell))
            return false;
        has_key = has_key || is_any(cell, KEY_COLUMNS);
        title = is_any(cell, TITLE_COLUMNS) && (i > 1 || title == 0) ? i : title;
        place = is_any(cell, "file|location|file:line") ? i : place;
    }
    if (!has_key && title == 0)
        return false;
    reader->title_column = title;
    reader->place_column = place;
    return true;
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

static struct entry read_cells(struct reader *reader, const struct strings *cells)
{
    struct arena *arena = reader->arena;
    const char *all = strings_join(arena, cells, "");

    if (all[strspn(all, ":- ")] == '\0' || read_head(reader, cells))
        return (struct entry){ ENTRY_FILLER };
    const bool has_title = reader->title_column > 0 && reader->title_column <= cells->count;
    const size_t title = (has_title ? reader->title_column : cells->count) - 1;
    struct entry entry = item(arena, label_among(cells, title), cells->items[title]);

    if (reader->place_column > 0 && reader->place_column <= cells->count)
        view_locate(arena, cells->items[reader->place_column - 1], &entry.issue);
    return entry;
}

static struct entry read_text(struct arena *arena, const char *plain)
{
    const char *start = after_signs(plain, " [(");
    const size_t first_word = strcspn(start, " ");

    /* An id may come first: "F1 [P0] ...". */
    if (!label_at(start) && strcspn(start, DIGITS) < first_word)
        start = after_signs(start + first_word, " [(-");
    const char *label = label_at(start);
    const char *rest = start + strlen(text_or(label, ""));
    const char *next = *rest == '-' ? rest + 1 : text_skip_space(rest);

    /* "High: x", "[high] x" and "HIGH x" open with a severity, but "High load on x" does not. */
    if (!label || (is_letter(*next) && start[1] >= 'a'))
        return item(arena, NULL, plain);
    if (*rest == '-')
        rest += strcspn(rest, " :]");
    rest = after_signs(rest, " ]):-");
    if (!*rest)
        return (struct entry){ ENTRY_CAPTION, { .label = label } };
    return item(arena, label, skip_any(rest, ". "));
}

/* Such as "**P1 (fix before merge):**" or "#### High priority". NULL for any other line. */
static const char *caption_label(const char *line, const char *plain)
{
    const char *start = after_signs(plain, " [");
    const char *label = label_at(start);
    const bool stands_out = *line == '#' || ends_with_any(line, "**|:");

    if (!label || !stands_out || strlen(plain) > LONGEST_CAPTION)
        return NULL;
    return start[strlen(label)] == '-' && start[strlen(label) + 1] != ' ' ? NULL : label;
}

static struct entry read_entry(struct reader *reader, const char *line)
{
    struct arena *arena = reader->arena;
    const char *text = text_or(after_bullet(line), line);
    const bool is_listed = text != line;
    const char *plain = review_plain(arena, text);
    const struct strings cells = split_cells(arena, text);

    if (cells.count > 1 && (*text == '|' || !strchr(after_signs(cells.items[0], " "), ' ')))
        return read_cells(reader, &cells);
    const char *caption = is_listed ? NULL : caption_label(line, plain);

    if (caption)
        return (struct entry){ ENTRY_CAPTION, { .label = caption } };
    struct entry entry = read_text(arena, plain);

    if (*line == '#' || (!is_listed && entry.kind == ENTRY_ITEM && !entry.issue.label))
        entry.kind = ENTRY_PROSE;
    return entry;
}

/* Goes on to a line that is not blank, code or a comment. Format 1 read a comment's later lines. */
static bool next_line(struct reader *reader)
{
    reader->follows_gap = false;
    while ((size_t)reader->number < reader->outline.count) {
        const struct outline_line *line = &reader->outline.items[reader->number++];
        const bool is_in_comment =
            line->kind == OUTLINE_COMMENT && !line->opens_block && *line->text;

        if (outline_is_content(line) || (is_in_comment && reader->is_former)) {
            const size_t kept = strnlen(line->text, LONGEST_LINE);

            reader->line = text_trim(reader->arena, arena_strndup(reader->arena, line->text, kept));
            reader->indent = line->indent;
            return true;
        }
        reader->follows_gap = true;
    }
    reader->line = NULL;
    return false;
}

/* What follows "key:" at the start of the line, whatever is bold in it; else NULL. */
static const char *value_of(const struct reader *reader, const char *keys)
{
    const char *start = reader->line + strspn(reader->line, "#>*_- ");

    for (struct choice key = { keys }; choice_next(&key);) {
        if (strncasecmp(start, key.word, strlen(key.word)) != 0)
            continue;
        const char *colon = start + strlen(key.word) + strspn(start + strlen(key.word), "*_ ");

        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, "*_\"'` ");
    }
    return NULL;
}

static bool is_index_heading(const struct reader *reader)
{
    static const char title[] = "findings index";
    const char *start = reader->line + strspn(reader->line, "#*0123456789. ");

    if (!strchr("#*", *reader->line) || strncasecmp(start, title, strlen(title)) != 0)
        return false;
    /* "Findings Index Format" is a page about the format. */
    return !is_letter(start[strlen(title) + strspn(start + strlen(title), "*: ")]);
}

/* Front matter, or the bold lines under the title. */
static void read_preamble_line(const struct reader *reader)
{
    struct arena *arena = reader->arena;
    struct view *view = reader->view;
    const char *agent = value_of(reader, "agent");

    /* A remark may follow the date, and "Reviewed:" may as well name what was reviewed. */
    for (struct choice key = { "reviewed_at|reviewed|date|review date" };
         !is_known(view->time_ms) && choice_next(&key);) {
        const char *text = copy_until(arena, text_or(value_of(reader, key.word), ""), "\"'`*(|");

        view->time_ms = timestamp_parse(text, ZONE_UTC);
        if (!is_known(view->time_ms) && text_has_shape(text, "0000") && !is_digit(text[4]))
            view->time_ms = timestamp_parse(arena_printf(arena, "%.10s", text), ZONE_UTC);
        if (!is_known(view->time_ms) && timestamp_is_ambiguous(text))
            view_complain(view, reader->number, arena_printf(arena, "'%s'", key.word),
                          timestamp_problem(arena, text));
    }
    if (agent && *agent && !view->agent)
        view->agent = copy_until(arena, agent, " \"'`*");
    if (value_of(reader, VERDICT_KEYS))
        view->verdict = view_verdict_word(arena, value_of(reader, VERDICT_KEYS));
}

/* False if the line is past the end of the index. */
static bool read_index_line(struct reader *reader)
{
    const char *line = reader->line;

    if (value_of(reader, VERDICT_KEYS))
        return false;
    if (strlen(line) >= strlen("---") && !line[strspn(line, "-*_ ")])
        return reader->items == 0;
    if (reader->items > 0 && reader->indent > reader->item_indent + 1)
        return true;
    struct entry entry = read_entry(reader, line);
    const bool is_like_count = entry.kind == ENTRY_ITEM && opens_like_count(entry.issue.summary);

    if (entry.kind == ENTRY_PROSE)
        return *line != '#' && (reader->items == 0 || !reader->follows_gap);
    if (entry.kind == ENTRY_CAPTION) {
        /* After a plain list, a severity on its own opens the prose. */
        if (reader->items > 0 && !reader->caption)
            return false;
        reader->caption = entry.issue.label;
    } else if (entry.kind == ENTRY_ITEM && !(is_like_count && reader->is_former)) {
        entry.issue.label = text_or(entry.issue.label, reader->caption);
        reader->item_indent = reader->items++ == 0 ? reader->indent : reader->item_indent;
        reader->rated_items += entry.issue.label != NULL;
        reader->has_count_like_item |= is_like_count;
        view_add_entry(reader->view, entry.issue);
    }
    return true;
}

/* Under a "Verdict" heading stands a sentence as often as a verdict, so the word must be known. */
static const char *find_verdict(struct reader *reader)
{
    bool is_under_heading = false;

    for (; reader->line; next_line(reader)) {
        const char *text = is_under_heading ? reader->line : value_of(reader, VERDICT_KEYS);
        const char *word = text ? view_verdict_word(reader->arena, text) : NULL;

        if (word && (!is_under_heading || is_any(word, "safe|needs-changes|risky|error")))
            return word;
        if (is_under_heading && value_of(reader, VERDICT_KEYS))
            return view_verdict_word(reader->arena, value_of(reader, VERDICT_KEYS));
        is_under_heading =
            *reader->line == '#' && is_any(review_plain(reader->arena, reader->line), "verdict");
    }
    return NULL;
}

static bool read_report(struct reader *reader, const char *text)
{
    struct view *view = reader->view;

    reader->outline = outline_read(reader->arena, pasted_plain(reader->arena, text));
    while (next_line(reader) && !is_index_heading(reader))
        read_preamble_line(reader);
    if (!reader->line)
        return false;
    view->kind = VIEW_INDEX;
    view->line = reader->number;
    view->improvements = 0;
    while (next_line(reader) && read_index_line(reader))
        continue;
    view->verdict = text_or(find_verdict(reader), view->verdict);

    /* Mended prose is the same review, but only prose tells two clean reviews apart. */
    view->hash = hash_integer(hash_text(view->hash, view->verdict), view->time_ms);
    if (reader->items == 0)
        view->hash = hash_text(view->hash, text_trim(reader->arena, text));
    return reader->rated_items > 0 || view->verdict;
}

bool view_read_index(struct view *view, struct source *source)
{
    struct arena *arena = view->arena;
    struct reader reader = { arena, view };
    const char *text = NULL;
    size_t length = 0;
    struct error ignored; /* the importer meets it again */

    if (!holds_any(source_page(source), "indings Index|indings index|FINDINGS INDEX"))
        return false;
    input_rest(source->input, &text, &length, &ignored);
    text = input_head(source->input, &length);
    if (!read_report(&reader, text))
        return false;
    if (reader.has_count_like_item || length > FORMER_BYTES || strstr(text, "<!--")) {
        struct reader former = { arena, view_new(arena, view->path), .is_former = true };

        if (read_report(&former, arena_printf(arena, "%.*s", FORMER_BYTES, text)))
            view->former = former.view;
    }
    if (is_any(view->agent, "synthesis|summary"))
        view->passed_over = "a synthesis, which repeats the findings of its reviewers";
    return true;
}
