#include "ingest/formats/tasks/markdown.h"

#include "base/fence.h"
#include "base/pasted.h"
#include "base/text.h"
#include "ingest/formats/prose.h"

enum {
    DEEPEST_HEADING = 6
};

struct reader {
    struct arena *arena;
    struct markdown markdown;
    int64_t line;
    const struct heading *heading;
    struct fence fence;
    bool is_in_comment;
    bool is_under_box;
    int64_t prose_line; /* the last one, which an underline may turn into a heading */
};

const char *markdown_plain(struct arena *arena, const char *text)
{
    struct buf plain = { 0 };

    for (; *text; text++) {
        if ((*text == '*' || *text == '~') && text[1] == *text)
            text++;
        else if (*text != '`')
            buf_putc(&plain, *text);
    }
    return text_trim(arena, buf_finish(&plain, arena));
}

static const char *next_line(const char *line)
{
    const char *end = line + strcspn(line, "\n");

    return *end ? end + 1 : end;
}

static bool is_dashes(const char *line)
{
    return text_starts_with(line, "---") && strspn(line + 3, " \t\r") == strcspn(line + 3, "\n");
}

/* Gives the start of the body. */
static const char *read_front_matter(struct reader *reader, const char *text)
{
    const char *opening = text_skip_space(text);

    if (!is_dashes(opening))
        return text;
    for (const char *line = next_line(opening); *line; line = next_line(line)) {
        if (!is_dashes(line))
            continue;
        reader->markdown.front_matter = arena_strndup(reader->arena, text, (size_t)(line - text));
        for (const char *passed = text; passed <= line; passed = next_line(passed))
            reader->line++;
        return next_line(line);
    }
    return text;
}

static bool is_comment(struct reader *reader, const char *start)
{
    if (!reader->is_in_comment && !text_starts_with(start, "<!--"))
        return false;
    reader->is_in_comment = !strstr(start, "-->");
    return true;
}

static void add_heading(struct reader *reader, const char *text, size_t level, int64_t line)
{
    struct markdown *markdown = &reader->markdown;
    struct heading *heading = arena_alloc(reader->arena, sizeof *heading);
    const char *comment = strstr(text, "<!--");
    const struct heading *above = reader->heading;

    while (above && above->level >= level)
        above = above->above;
    if (comment)
        text = arena_strndup(reader->arena, text, (size_t)(comment - text));
    *heading = (struct heading){ markdown_plain(reader->arena, text), line, level, above };
    if (!markdown->title && markdown->boxes.count == 0 && *heading->text)
        markdown->title = heading->text;
    *ARRAY_PUSH(reader->arena, &markdown->headings) = heading;
    reader->heading = heading;
    reader->is_under_box = false;
}

static bool read_heading(struct reader *reader, const char *start)
{
    struct strings *prose = &reader->markdown.prose;
    const size_t level = strspn(start, "#");

    if (level > 0 && level <= DEEPEST_HEADING && is_space(start[level])) {
        add_heading(reader, start + level, level, reader->line);
        return true;
    }
    if (prose->count == 0 || reader->prose_line != reader->line - 1 || start[strspn(start, "=")])
        return false;
    add_heading(reader, prose->items[--prose->count], 1, reader->prose_line);
    return true;
}

static bool read_checkbox(struct reader *reader, const char *start)
{
    const char *box = after_bullet(start);

    if (!box || box[0] != '[' || !box[1] || !strchr(" xX~/-!?>", box[1]) || box[2] != ']')
        return false;
    /* Otherwise it is a link. A star marks an optional task. */
    if (!is_space(box[3]) && box[3] != '*')
        return false;
    const char *text = box + 3 + (box[3] == '*' && box[4] != '*');

    *ARRAY_PUSH(reader->arena, &reader->markdown.boxes) =
        (struct checkbox){ box[1], text_skip_space(text), reader->line, reader->heading };
    reader->is_under_box = true;
    return true;
}

static void read_line(struct reader *reader, const char *line)
{
    const char *start = text_trim(reader->arena, line);
    const bool is_code = !reader->is_in_comment && fence_covers(&reader->fence, start);

    if (!*start || is_code || is_comment(reader, start))
        return;
    if (read_heading(reader, start) || read_checkbox(reader, start) || is_dashes(start))
        return;
    reader->is_under_box = reader->is_under_box && is_space(*line);
    if (!reader->is_under_box) {
        strings_add(reader->arena, &reader->markdown.prose, start);
        reader->prose_line = reader->line;
    }
}

struct markdown markdown_read(struct arena *arena, const char *text)
{
    struct reader reader = { .arena = arena };

    for (const char *line = read_front_matter(&reader, pasted_plain(arena, text)); *line;
         line = next_line(line)) {
        reader.line++;
        read_line(&reader, arena_strndup(arena, line, strcspn(line, "\n")));
    }
    return reader.markdown;
}

int markdown_load(struct import *import, struct markdown *markdown, struct error *err)
{
    const char *text = NULL;

    if (import_whole_text(import, &text, err) < 0)
        return -1;
    *markdown = markdown_read(import->arena, text);
    return 0;
}

bool markdown_has_key(const struct markdown *markdown, const char *key)
{
    for (const char *line = text_or(markdown->front_matter, ""); *line; line = next_line(line)) {
        const char *name = line + (*line == '"');

        if (!text_starts_with(name, key))
            continue;
        const char *rest = name + strlen(key);

        if (rest[strspn(rest, "\" ")] == ':')
            return true;
    }
    return false;
}

bool markdown_is_definition(const struct markdown *markdown)
{
    static const char *const keys[] = { "allowed-tools", "argument-hint", "tools",   "about",
                                        "globs",         "alwaysApply",   "applyTo", "inclusion" };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (markdown_has_key(markdown, keys[i]))
            return true;
    }
    return markdown_has_key(markdown, "name") && markdown_has_key(markdown, "description") &&
           !markdown_has_key(markdown, "id");
}
