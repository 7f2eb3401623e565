/* One agent's review in Markdown. Only its index is read: the prose repeats each finding. */
#include <strings.h>

#include "base/hash.h"
#include "base/outline.h"
#include "base/pasted.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/review/text.h"
#include "ingest/formats/verdicts/entry.h"

enum {
    LONGEST_LINE = 2000,
    DATE_LENGTH = 10,
    FORMER_BYTES = INPUT_HEAD_BYTES + 4 /* how much of a report format 1 made its id from */
};

/* Goes through the lines that are neither blank, code nor comments. */
struct cursor {
    struct arena *arena;
    struct outline outline;
    bool reads_comments; /* past their first line, as format 1 did */
    const char *line;    /* trimmed */
    size_t indent;
    int64_t number;
    bool follows_gap;
};

static bool next_line(struct cursor *cursor)
{
    cursor->follows_gap = false;
    while ((size_t)cursor->number < cursor->outline.count) {
        const struct outline_line *line = &cursor->outline.items[cursor->number++];
        const bool is_in_comment =
            line->kind == OUTLINE_COMMENT && !line->opens_block && *line->text;

        if (outline_is_content(line) || (is_in_comment && cursor->reads_comments)) {
            const size_t kept = strnlen(line->text, LONGEST_LINE);

            cursor->line = text_trim(cursor->arena, arena_strndup(cursor->arena, line->text, kept));
            cursor->indent = line->indent;
            return true;
        }
        cursor->follows_gap = true;
    }
    cursor->line = NULL;
    return false;
}

/* What follows "key:" at the start of the line, whatever is bold in it; else NULL. */
static const char *value_of(const struct cursor *cursor, const char *key)
{
    const char *start = cursor->line + strspn(cursor->line, "#>*_- ");

    if (strncasecmp(start, key, strlen(key)) != 0)
        return NULL;
    const char *colon = start + strlen(key) + strspn(start + strlen(key), "*_ ");

    return *colon == ':' ? colon + 1 + strspn(colon + 1, "*_\"'` ") : NULL;
}

static const char *verdict_text(const struct cursor *cursor)
{
    return text_or(value_of(cursor, "verdict"),
                   text_or(value_of(cursor, "overall verdict"), value_of(cursor, "final verdict")));
}

static bool is_index_heading(const struct cursor *cursor)
{
    static const char title[] = "findings index";
    const char *start = cursor->line + strspn(cursor->line, "#*0123456789. ");

    if (!strchr("#*", *cursor->line) || strncasecmp(start, title, strlen(title)) != 0)
        return false;
    /* "Findings Index Format" is a page about the format. */
    return !is_letter(start[strlen(title) + strspn(start + strlen(title), "*: ")]);
}

/* A remark may follow the date, and "Reviewed:" may as well name what was reviewed. */
static void read_date(const struct cursor *cursor, const char *key, const char *text,
                      struct view *view)
{
    struct arena *arena = cursor->arena;
    const char *whole = arena_strndup(arena, text, strcspn(text, "\"'`*(|"));
    const char *date = arena_strndup(arena, whole, strnlen(whole, DATE_LENGTH));

    view->time_ms = timestamp_parse(whole, ZONE_UTC);
    if (!is_known(view->time_ms) && text_has_shape(date, "0000") && !is_digit(date[4]))
        view->time_ms = timestamp_parse(date, ZONE_UTC);
    if (!is_known(view->time_ms) && timestamp_is_ambiguous(whole))
        *ARRAY_PUSH(arena, &view->problems) =
            (struct view_problem){ cursor->number, arena_printf(arena, "'%s' %s", key,
                                                                timestamp_problem(arena, whole)) };
}

/* Front matter, or the bold lines under the title. */
static void read_preamble_line(const struct cursor *cursor, struct view *view)
{
    static const char *const date_keys[] = { "reviewed_at", "reviewed", "date", "review date" };
    struct arena *arena = cursor->arena;

    for (size_t i = 0; i < COUNT_OF(date_keys) && !is_known(view->time_ms); i++) {
        const char *text = value_of(cursor, date_keys[i]);

        if (text)
            read_date(cursor, date_keys[i], text, view);
    }
    const char *agent = value_of(cursor, "agent");

    if (agent && *agent && !view->agent)
        view->agent = arena_strndup(arena, agent, strcspn(agent, " \"'`*"));
    if (verdict_text(cursor))
        view->verdict = view_verdict_word(arena, verdict_text(cursor));
}

struct listing {
    struct entry_columns columns;
    const char *caption;
    size_t indent; /* of the first item; what lies deeper only explains an item */
    size_t items;
    size_t rated_items;
    bool is_former; /* read as format 1 did, to know the id that it gave */
    bool has_count_like_item;
};

static bool is_rule(const char *line)
{
    return strlen(line) >= 3 && line[strspn(line, "-*_ ")] == '\0';
}

/* False if the line is past the end of the index. */
static bool read_index_line(const struct cursor *cursor, struct listing *listing, struct view *view)
{
    if (verdict_text(cursor) || is_rule(cursor->line))
        return listing->items == 0 && !verdict_text(cursor);
    if (listing->items > 0 && cursor->indent > listing->indent + 1)
        return true;
    struct entry entry = entry_read(cursor->arena, cursor->line, &listing->columns);

    switch (entry.kind) {
    case ENTRY_PROSE:
        return *cursor->line != '#' && (listing->items == 0 || !cursor->follows_gap);
    case ENTRY_CAPTION:
        /* After a plain list, a severity on its own opens the prose. */
        if (listing->items > 0 && !listing->caption)
            return false;
        listing->caption = entry.issue.label;
        break;
    case ENTRY_ITEM:
        if (entry_opens_like_count(entry.issue.title)) {
            listing->has_count_like_item = true;
            if (listing->is_former)
                break;
        }
        entry.issue.label = text_or(entry.issue.label, listing->caption);
        listing->indent = listing->items++ == 0 ? cursor->indent : listing->indent;
        listing->rated_items += entry.issue.label != NULL;
        view_add_entry(cursor->arena, view, entry.issue);
        break;
    case ENTRY_FILLER:
        break;
    }
    return true;
}

/* Under a "Verdict" heading stands a sentence as often as a verdict, so the word must be known. */
static const char *find_verdict(struct cursor *cursor)
{
    static const char *const words[] = { "safe", "needs-changes", "risky", "error", NULL };
    bool is_under_heading = false;

    for (; cursor->line; next_line(cursor)) {
        const char *text = is_under_heading ? cursor->line : verdict_text(cursor);
        const char *word = text ? view_verdict_word(cursor->arena, text) : NULL;

        if (word && (!is_under_heading || text_is_one_of(word, words)))
            return word;
        if (is_under_heading && verdict_text(cursor))
            return view_verdict_word(cursor->arena, verdict_text(cursor));
        is_under_heading = *cursor->line == '#' &&
                           strcasecmp(review_plain(cursor->arena, cursor->line), "verdict") == 0;
    }
    return NULL;
}

static bool mentions_index(const char *text)
{
    return strstr(text, "indings Index") || strstr(text, "indings index") ||
           strstr(text, "FINDINGS INDEX");
}

static bool read_report(struct arena *arena, const char *text, struct listing *listing,
                        struct view *view)
{
    struct cursor cursor = { arena, outline_read(arena, pasted_plain(arena, text)),
                             listing->is_former };

    while (next_line(&cursor) && !is_index_heading(&cursor))
        read_preamble_line(&cursor, view);
    if (!cursor.line)
        return false;
    view->kind = VIEW_INDEX;
    view->line = cursor.number;
    view->improvements = 0;
    while (next_line(&cursor) && read_index_line(&cursor, listing, view))
        continue;
    view->verdict = text_or(find_verdict(&cursor), view->verdict);

    /* Mended prose is the same review, but only prose tells two clean reviews apart. */
    view->hash = hash_integer(hash_text(view->hash, view->verdict), view->time_ms);
    if (listing->items == 0)
        view->hash = hash_text(view->hash, text_trim(arena, text));
    return listing->rated_items > 0 || view->verdict;
}

/* What a database of format 1 knows the review by, or NULL. */
static const char *former_id(struct arena *arena, const char *text, const char *path)
{
    struct view *former = view_new(arena, path);
    struct listing listing = { .is_former = true };
    const char *head = arena_strndup(arena, text, strnlen(text, FORMER_BYTES));

    return read_report(arena, head, &listing, former) ? view_id(arena, former) : NULL;
}

bool view_read_index(struct arena *arena, struct source *source, struct view *view)
{
    static const char *const digests[] = { "synthesis", "summary", NULL };
    struct listing listing = { 0 };
    const char *text = NULL;
    size_t length = 0;
    struct error ignored; /* the importer meets it again */

    if (!mentions_index(source_page(source)))
        return false;
    input_rest(source->input, &text, &length, &ignored);
    text = input_head(source->input, &length);
    if (!read_report(arena, text, &listing, view))
        return false;
    if (listing.has_count_like_item || length > FORMER_BYTES || strstr(text, "<!--"))
        view->former_id = former_id(arena, text, view->path);
    if (text_is_one_of(view->agent, digests))
        view->passed_over = "a synthesis, which repeats the findings of its reviewers";
    return true;
}

static bool recognises(struct source *source)
{
    return view_recognises(source, view_read_index);
}

static int load(struct import *import, struct error *err)
{
    const char *text = NULL;

    if (import_whole_text(import, &text, err) < 0)
        return -1;
    return view_load(import, view_read_index);
}

static const char *const usual_names[] = { "fd-*.md", NULL };

const struct importer findings_index_importer = {
    .name = "findings-index",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .usual_names = usual_names,
    .asks_own_folder_only = true,
    .wants_commits = true,
};
