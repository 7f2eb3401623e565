#include "ingest/formats/tasks/passage.h"

#include "base/text.h"
#include "ingest/formats/prose.h"

static struct plain_line plain_line_of(struct arena *arena, const struct outline_line *line)
{
    const char *item = after_bullet(line->text);
    const char *text = text_or(item, line->text);
    struct plain_line plain = { .level = line->kind == OUTLINE_HEADING ? line->level : 0,
                                .is_item = item != NULL,
                                .is_indented = line->indent > 0,
                                .ticked = UNKNOWN };

    if (item && item[0] == '[' && item[1] && strchr(" xX", item[1]) && item[2] == ']') {
        plain.ticked = item[1] != ' ';
        text += strlen("[x]");
    }
    plain.text = after_signs(markdown_plain(arena, text), "#> ");
    plain.lower = text_lower(arena, plain.text);
    return plain;
}

struct passage passage_of(struct arena *arena, const struct markdown *markdown)
{
    struct plain_line *lines = arena_alloc(arena, (markdown->body.count + 1) * sizeof *lines);
    size_t count = 0;

    for (size_t i = 0; i < markdown->body.count; i++) {
        const struct outline_line *line = &markdown->body.items[i];

        if (!outline_is_content(line))
            continue;
        lines[count] = plain_line_of(arena, line);
        lines[count++].number = markdown->front_lines + line->number;
    }
    return (struct passage){ lines, count };
}

/* What follows one of the labels and its colon; "" if the label is all there is; else NULL. */
static const char *after_label(const char *text, const char *const *labels)
{
    for (; *labels; labels++) {
        if (!text_starts_with(text, *labels))
            continue;
        const char *rest = text_skip_space(text + strlen(*labels));

        if (!*rest || *rest == ':')
            return text_skip_space(rest + (*rest == ':'));
    }
    return NULL;
}

static const char *filled_in(const char *value)
{
    static const char *const blanks[] = { "", "tbd", "todo", "n/a", "-", "---", NULL };
    const char *start = value + strspn(value, "_*");

    if (strchr("{[<(", *start) || text_is_one_of(start, blanks) || strstr(start, "o be filled"))
        return NULL;
    return value;
}

const char *passage_value_at(struct passage passage, size_t index, const char *const *labels)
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

const char *passage_value(struct passage passage, const char *const *labels)
{
    const char *value = NULL;

    for (size_t i = 0; i < passage.count && !value; i++)
        value = passage_value_at(passage, i, labels);
    return value;
}
