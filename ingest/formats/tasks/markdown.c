#include "ingest/formats/tasks/markdown.h"

#include "base/pasted.h"
#include "base/text.h"
#include "ingest/formats/prose.h"

struct reader {
    struct arena *arena;
    struct markdown markdown;
    const struct heading *heading;
    bool is_under_box;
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
            reader->markdown.front_lines++;
        return next_line(line);
    }
    return text;
}

static void add_heading(struct reader *reader, const struct outline_line *line)
{
    const char *text = line->text + strspn(line->text, "#");
    struct markdown *markdown = &reader->markdown;
    struct heading *heading = arena_alloc(reader->arena, sizeof *heading);
    const char *comment = strstr(text, "<!--");
    const struct heading *above = reader->heading;

    while (above && above->level >= line->level)
        above = above->above;
    if (comment)
        text = arena_strndup(reader->arena, text, (size_t)(comment - text));
    *heading = (struct heading){ markdown_plain(reader->arena, text),
                                 reader->markdown.front_lines + line->number, line->level, above };
    if (!markdown->title && markdown->boxes.count == 0 && *heading->text)
        markdown->title = heading->text;
    *ARRAY_PUSH(reader->arena, &markdown->headings) = heading;
    reader->heading = heading;
    reader->is_under_box = false;
}

/* cmark-gfm knows two marks only, and takes "5. [x]" right under a sentence for more of it. */
static bool read_checkbox(struct reader *reader, const struct outline_line *line)
{
    const char *box = after_bullet(line->text);

    if (!box || box[0] != '[' || !box[1] || !strchr(" xX~/-!?>", box[1]) || box[2] != ']')
        return false;
    /* These make it a link or a link's definition. */
    if (!box[3] || strchr("([:", box[3]))
        return false;
    /* A star marks an optional task. */
    const char *text = box + 3 + (box[3] == '*' && box[4] != '*');

    *ARRAY_PUSH(reader->arena, &reader->markdown.boxes) =
        (struct checkbox){ box[1], text_skip_space(text),
                           reader->markdown.front_lines + line->number, reader->heading };
    reader->is_under_box = true;
    return true;
}

static void read_line(struct reader *reader, const struct outline_line *line)
{
    if (!outline_is_content(line) || read_checkbox(reader, line) || is_dashes(line->text))
        return;
    if (line->kind == OUTLINE_HEADING) {
        if (line->opens_block)
            add_heading(reader, line);
        return;
    }
    reader->is_under_box = reader->is_under_box && line->indent > 0;
    if (!reader->is_under_box)
        strings_add(reader->arena, &reader->markdown.prose, line->text);
}

struct markdown markdown_read(struct arena *arena, const char *text)
{
    struct reader reader = { .arena = arena };
    const struct outline body =
        outline_read(arena, read_front_matter(&reader, pasted_plain(arena, text)));

    for (size_t i = 0; i < body.count; i++)
        read_line(&reader, &body.items[i]);
    reader.markdown.body = body;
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
