/* A Markdown text as front matter, headings and checkboxes, or as plain lines with labels. */
#include "base/pasted.h"
#include "base/path.h"
#include "ingest/formats/tasks/tasks.h"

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
static const char *read_front_matter(struct arena *arena, struct markdown *markdown,
                                     const char *text)
{
    const char *opening = text_skip_space(text);
    const char *line = is_dashes(opening) ? next_line(opening) : "";

    while (*line && !is_dashes(line))
        line = next_line(line);
    if (!*line)
        return text;
    markdown->front_matter = copy_to(arena, text, line);
    for (const char *passed = text; passed <= line; passed = next_line(passed))
        markdown->front_lines++;
    return next_line(line);
}

static const struct heading *add_heading(struct arena *arena, struct markdown *markdown,
                                         const struct outline_line *line,
                                         const struct heading *above)
{
    const char *text = line->text + strspn(line->text, "#");
    const char *comment = strstr(text, "<!--");
    struct heading *heading = arena_alloc(arena, sizeof *heading);

    while (above && above->level >= line->level)
        above = above->above;
    text = markdown_plain(arena, comment ? copy_to(arena, text, comment) : text);
    *heading = (struct heading){ text, markdown->front_lines + line->number, line->level, above };
    if (!markdown->title && markdown->boxes.count == 0 && *text)
        markdown->title = text;
    *ARRAY_PUSH(arena, &markdown->headings) = heading;
    return heading;
}

/* cmark-gfm knows two marks only, and takes "5. [x]" right under a sentence for more of it. */
static bool is_checkbox(const char *item)
{
    /* What follows the brackets can make them a link or a link's definition. */
    return item && item[0] == '[' && item[1] && strchr(" xX~/-!?>", item[1]) && item[2] == ']' &&
           !strchr("([:", item[3]);
}

struct markdown markdown_read(struct arena *arena, const char *text)
{
    struct markdown markdown = { 0 };
    const struct heading *heading = NULL;
    bool is_under_box = false;

    text = read_front_matter(arena, &markdown, pasted_plain(arena, text));
    markdown.body = outline_read(arena, text);
    for (size_t i = 0; i < markdown.body.count; i++) {
        const struct outline_line *line = &markdown.body.items[i];
        const char *item = after_bullet(line->text);

        if (!outline_is_content(line) || is_dashes(line->text))
            continue;
        if (is_checkbox(item)) {
            /* A star marks an optional task. */
            const char *words = text_skip_space(item + 3 + (item[3] == '*' && item[4] != '*'));

            *ARRAY_PUSH(arena, &markdown.boxes) =
                (struct checkbox){ item[1], words, markdown.front_lines + line->number, heading };
            is_under_box = true;
        } else if (line->kind == OUTLINE_HEADING) {
            heading = line->opens_block ? add_heading(arena, &markdown, line, heading) : heading;
            is_under_box = false;
        } else if (!is_under_box || line->indent == 0) {
            strings_add(arena, &markdown.prose, line->text);
            is_under_box = false;
        }
    }
    return markdown;
}

int markdown_load(struct import *import, struct markdown *markdown, struct error *err)
{
    const char *text = NULL;

    if (import_whole_text(import, &text, err) < 0)
        return -1;
    *markdown = markdown_read(import->arena, text);
    return 0;
}

bool markdown_has_key(const struct markdown *markdown, const char *keys)
{
    for (const char *line = text_or(markdown->front_matter, ""); *line; line = next_line(line)) {
        const char *rest = after_any(line + (*line == '"'), keys);

        if (rest && rest[strspn(rest, "\" ")] == ':')
            return true;
    }
    return false;
}

static bool is_definition(const struct markdown *markdown)
{
    return markdown_has_key(markdown, "allowed-tools|argument-hint|tools|about|globs|alwaysApply|"
                                      "applyTo|inclusion") ||
           (markdown_has_key(markdown, "name") && markdown_has_key(markdown, "description") &&
            !markdown_has_key(markdown, "id"));
}

bool markdown_is(const char *text, bool (*test)(struct arena *, const struct markdown *))
{
    struct arena arena = { 0 };
    const struct markdown markdown = markdown_read(&arena, text);
    const bool passes = !is_definition(&markdown) && test(&arena, &markdown);

    arena_free(&arena);
    return passes;
}

const char *neighbour_text(struct arena *arena, const char *folder, const char *name)
{
    struct input *input = NULL;
    struct error ignored; /* its own import reports it */
    const char *text = NULL;
    size_t length = 0;
    const bool is_read =
        input_open_regular(&input, path_join(arena, folder, name), &ignored) == 0 &&
        input_rest(input, &text, &length, &ignored) == 0;

    text = is_read ? arena_strdup(arena, text) : "";
    input_close(input);
    return text;
}

struct passage passage_of(struct arena *arena, const struct markdown *markdown)
{
    struct plain_line *lines = arena_array(arena, markdown->body.count + 1, sizeof *lines);
    size_t count = 0;

    for (size_t i = 0; i < markdown->body.count; i++) {
        const struct outline_line *line = &markdown->body.items[i];
        const char *item = after_bullet(line->text);
        const char *task = after_any(item, "[ ]|[x]|[X]");

        if (!outline_is_content(line))
            continue;
        const char *text = markdown_plain(arena, text_or(task, text_or(item, line->text)));

        text = after_signs(text, "#> ");
        lines[count++] = (struct plain_line){
            .text = text,
            .lower = text_lower(arena, text),
            .number = markdown->front_lines + line->number,
            .level = line->kind == OUTLINE_HEADING ? line->level : 0,
            .is_item = item != NULL,
            .is_indented = line->indent > 0,
            .ticked = task ? item[1] != ' ' : UNKNOWN,
        };
    }
    return (struct passage){ lines, count };
}

/* What follows one of the labels and its colon; "" if the label is all there is; else NULL. */
static const char *after_label(const char *text, const char *labels)
{
    const char *rest = after_any(text, labels);

    if (!rest)
        return NULL;
    rest = text_skip_space(rest);
    return !*rest || *rest == ':' ? text_skip_space(rest + (*rest == ':')) : NULL;
}

static const char *filled_in(const char *value)
{
    const char *start = value + strspn(value, "_*");

    if (strchr("{[<(", *start) || is_any(start, "tbd|todo|n/a|-|---") ||
        strstr(start, "o be filled"))
        return NULL;
    return value;
}

const char *passage_value_at(struct passage passage, size_t index, const char *labels)
{
    const struct plain_line *line = &passage.items[index];
    const char *value = after_label(line->lower, labels);

    if (value && !*value) {
        const bool has_next = index + 1 < passage.count && line[1].level == 0;

        return has_next && (line->level > 0 || !strchr(line[1].text, ':')) ? filled_in(line[1].text)
                                                                           : NULL;
    }
    for (const char *bar = strchr(line->lower, '|'); !value && bar && *line->lower != '|';
         bar = strchr(bar + 1, '|'))
        value = after_label(text_skip_space(bar + 1), labels);
    return value ? filled_in(line->text + (value - line->lower)) : NULL;
}

const char *passage_value(struct passage passage, const char *labels)
{
    const char *value = NULL;

    for (size_t i = 0; i < passage.count && !value; i++)
        value = passage_value_at(passage, i, labels);
    return value;
}
