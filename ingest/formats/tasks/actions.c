#include "ingest/formats/tasks/actions.h"

#include <fnmatch.h>

#include "base/outline.h"
#include "base/pasted.h"
#include "base/text.h"
#include "ingest/formats/prose.h"
#include "ingest/formats/tasks/markdown.h"
#include "ingest/story_keys.h"

#define DIGITS "0123456789"

struct reader {
    struct arena *arena;
    struct team_retrospective found;
    struct action_items *section; /* where items go; NULL outside such a section */
    size_t section_level;
    size_t aside_level; /* of a heading within it whose items are no actions, or 0 */
    const char *epic;
    bool is_in_details; /* of an action that is a heading or a paragraph */
    size_t list_indent;
    int64_t text_column; /* of the table; UNKNOWN if it lists no actions */
    int64_t status_column;
    bool is_in_table;
};

/* The patterns are globs in lower case. Emoji before the text do not count. */
static bool matches(struct arena *arena, const char *text, const char *patterns)
{
    const struct strings globs = text_split(arena, patterns, '|');
    const char *lower = text_lower(arena, after_signs(text, " "));

    for (size_t i = 0; i < globs.count; i++) {
        if (fnmatch(globs.items[i], lower, 0) == 0)
            return true;
    }
    return false;
}

static const char *epic_in(struct arena *arena, const char *text)
{
    const char *word = strstr(text_lower(arena, text), "epic");
    const char *id = word ? word + strlen("epic") + strspn(word + strlen("epic"), " -#") : "";
    size_t length = strspn(id, DIGITS);

    if (length > 0 && (id[length] == '.' || id[length] == '-') && is_digit(id[length + 1]))
        length += 1 + strspn(id + length + 1, DIGITS);
    length += length > 0 && is_letter(id[length]) && !is_letter(id[length + 1]);
    return length > 0 ? sprint_plain_id(arena, arena_strndup(arena, id, length)) : NULL;
}

const char *team_retrospective_epic(struct arena *arena, const char *text)
{
    const char *start = text_skip_space(text);
    const char *line = text_starts_with(start, "---") ? strstr(start, "\n# ") : start;

    if (!line || !text_starts_with(text_skip_space(line), "#"))
        return NULL;
    line = after_signs(line, "\n# *");
    line = arena_strndup(arena, line, strcspn(line, "\n"));
    if (!matches(arena, line,
                 "retrospective*|retro[ :]*|epic*retrospective*|epic* retro|epic* retro[ :]*"))
        return NULL;
    return epic_in(arena, line);
}

/* Words go before signs, as in "✅ Partially". */
static const char *status_in(struct arena *arena, const char *text)
{
    static const struct {
        const char *patterns;
        const char *status;
    } verdicts[] = {
        { "n/a*|not applicable*|not needed*", NULL },
        { "partial*|partly*|mostly*|mixed*|in progress*|ongoing*|done*partial*", "in-progress" },
        { "not *|no|open|open *|missed*|pending*", "open" },
        { "deferred*|postponed*", "deferred" },
        { "dropped*|retired*|superseded*", "dropped" },
        { "done*|complete|complete *|completed*|applied*|addressed*|resolved*|yes", "done" },
    };

    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        if (matches(arena, text, verdicts[i].patterns))
            return verdicts[i].status;
    }
    if (text_starts_with(text, "✅") || text_starts_with(text, "✓") || text_starts_with(text, "✔"))
        return "done";
    if (text_starts_with(text, "❌") || text_starts_with(text, "✗"))
        return "open";
    return text_starts_with(text, "⏳") ? "in-progress" : NULL;
}

/* What follows "2. ", "Action 2: " or "AI-2: ", or NULL. */
static const char *after_number(struct arena *arena, const char *text)
{
    if (!matches(arena, text, "[0-9]*|action [#0-9]*|action item [#0-9]*|a[0-9]*|a[i-]*[0-9]:*"))
        return NULL;
    const char *end = text + strcspn(text, DIGITS);

    end += strspn(end, DIGITS ".");
    if (end[-1] != '.' && *end != ':' && *end != ')' && !text_starts_with(end, " —"))
        return NULL;
    return after_signs(end, ":) ");
}

static void add_item(struct reader *reader, const char *text, const char *status, int64_t line)
{
    struct arena *arena = reader->arena;
    const char *tick = strstr(text, " ✅");

    while (*text == '[' && strstr(text, "] ") && !strstr(text, "]("))
        text = strstr(text, "] ") + 2; /* tags, as in "[A1] [Docs] " */
    if (tick && tick > text && !status) {
        status = status_in(arena, tick + 1);
        text = arena_strndup(arena, text, (size_t)(tick - text));
    }
    const char *fields = strstr(text, " | ");

    if (fields)
        text = arena_strndup(arena, text, (size_t)(fields - text));
    text = after_signs(text, " ");
    if (strlen(text) > 1 && !matches(arena, text, "none|none[ .]*|no new *|no action*|n/a*|tbd|*:"))
        *ARRAY_PUSH(arena, reader->section) =
            (struct action_item){ text, status, reader->epic, line };
}

static bool is_aside(struct arena *arena, const char *label)
{
    return matches(
        arena, label,
        "*agreement*|*carried*|*carry-*|success *|*summary*|*lessons*|*takeaway*|notes*");
}

static void open_section(struct reader *reader, const char *text, size_t level)
{
    struct arena *arena = reader->arena;

    reader->section = NULL;
    reader->section_level = level;
    if (matches(arena, text,
                "*follow-through*|*follow through*|*previous*retro*|*previous*action*|"
                "*prior*action*|*action*from epic*|*action item*review*|*action item*status*"))
        reader->section = &reader->found.follow_ups;
    else if (matches(arena, text, "*action items*|*action plan*|actions|actions for *"))
        reader->section = &reader->found.actions;
}

static void read_heading(struct reader *reader, const struct outline_line *line)
{
    struct arena *arena = reader->arena;
    const char *text = markdown_plain(arena, after_signs(line->text, "# "));
    const char *numbered = after_number(arena, text);

    if (line->level <= reader->aside_level)
        reader->aside_level = 0;
    reader->is_in_details = false;
    if (!reader->section || line->level <= reader->section_level) {
        open_section(reader, numbered ? numbered : text, line->level);
        reader->epic = epic_in(arena, text);
    } else if (reader->aside_level) {
        return;
    } else if (numbered && !matches(arena, numbered,
                                    "process|process improvements|technical debt|documentation|"
                                    "team agreements")) {
        add_item(reader, numbered, NULL, line->number);
        reader->aside_level = line->level;
    } else if (is_aside(arena, text)) {
        reader->aside_level = line->level;
    }
}

static int64_t find_column(struct arena *arena, const struct strings *cells, const char *patterns)
{
    for (size_t i = 0; i < cells->count; i++) {
        if (matches(arena, cells->items[i], patterns))
            return (int64_t)i;
    }
    return UNKNOWN;
}

static const char *cell_at(const struct strings *cells, int64_t column)
{
    return is_known(column) && (size_t)column < cells->count ? cells->items[column] : "";
}

static void read_row(struct reader *reader, const char *row, int64_t line)
{
    struct arena *arena = reader->arena;
    const bool is_rule = !row[strspn(row, "|-: ")];
    struct strings cells = { 0 };

    for (const char *bar = row; bar; bar = strchr(bar + 1, '|'))
        strings_add(arena, &cells,
                    text_trim(arena, arena_strndup(arena, bar + 1, strcspn(bar + 1, "|"))));
    if (!reader->is_in_table) {
        reader->text_column = find_column(arena, &cells,
                                          "*action|*item|action (*|task|description|commitment|"
                                          "improvement");
        reader->status_column = find_column(arena, &cells, "status*|result|outcome|done*");
    } else if (!is_rule) {
        add_item(reader, cell_at(&cells, reader->text_column),
                 status_in(arena, cell_at(&cells, reader->status_column)), line);
    }
}

static void read_list_item(struct reader *reader, const char *text, int64_t line)
{
    struct arena *arena = reader->arena;
    const char *colon = strrchr(text, ':');
    const char *status = is_letter(*text) ? NULL : status_in(arena, text);

    if (matches(arena, text, "[[]x] *")) {
        status = "done";
    } else if (colon && reader->section == &reader->found.follow_ups && !status) {
        status = status_in(arena, text_skip_space(colon + 1));
        text = arena_strndup(arena, text, (size_t)(colon - text));
    }
    add_item(reader, text, status, line);
}

static void read_line(struct reader *reader, const struct outline_line *line)
{
    struct arena *arena = reader->arena;
    const char *item = after_bullet(line->text);
    const char *text = markdown_plain(arena, text_or(item, line->text));
    const char *numbered = after_number(arena, text);

    if (*line->text == '|') {
        read_row(reader, text, line->number);
    } else if (matches(arena, text, "owner:*|owners:*|status:*|priority:*|deadline:*|success c*")) {
        return;
    } else if (item) {
        if (reader->is_in_details || line->indent > reader->list_indent)
            return;
        reader->list_indent = line->indent;
        read_list_item(reader, numbered ? numbered : text, line->number);
    } else if (numbered && text_starts_with(line->text, "**")) {
        add_item(reader, numbered, NULL, line->number);
        reader->is_in_details = true;
    } else if (line->indent == 0) {
        reader->is_in_details |= is_aside(arena, text) || matches(arena, text, "none*");
        if (matches(arena, text, "*epic*action items:"))
            reader->epic = epic_in(arena, text);
    }
}

struct team_retrospective team_retrospective_read(struct arena *arena, const char *text)
{
    const struct outline outline = outline_read(arena, pasted_plain(arena, text));
    struct reader reader = { .arena = arena, .found.epic = team_retrospective_epic(arena, text) };

    for (size_t i = 0; i < outline.count; i++) {
        const struct outline_line *line = &outline.items[i];

        if (line->kind == OUTLINE_HEADING && line->opens_block) {
            reader.list_indent = SIZE_MAX;
            read_heading(&reader, line);
        } else if (reader.section && !reader.aside_level && outline_is_content(line)) {
            read_line(&reader, line);
        }
        reader.is_in_table = *line->text == '|';
    }
    return reader.found;
}
