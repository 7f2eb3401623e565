#include "base/outline.h"

#include <cmark-gfm.h>

#include "base/text.h"

#define BLOCK_MARKS " \t#>-+*_=`~0123456789.)"

enum {
    MOST_MARKS = 200 /* which bounds how deep blocks nest */
};

static struct outline split_lines(struct arena *arena, const char *text)
{
    ARRAY(struct outline_line) lines = { 0 };

    for (int64_t number = 1; *text; number++) {
        const size_t length = strcspn(text, "\n");
        const char *trimmed = text_trim(arena, arena_strndup(arena, text, length));

        *ARRAY_PUSH(arena, &lines) =
            (struct outline_line){ trimmed, number, strspn(text, " \t"),
                                   *trimmed ? OUTLINE_TEXT : OUTLINE_BLANK };
        text += length + (text[length] != '\0');
    }
    return (struct outline){ lines.items, lines.count };
}

static void feed(cmark_parser *parser, const char *text)
{
    cmark_parser_feed(parser, text, strlen(text));
}

/*
 * An "x" stands for the words. cmark-gfm would parse their links and emphasis too, which takes
 * most of its time and memory, and on some texts time that grows with the square of their length.
 */
static void feed_line(cmark_parser *parser, const char *text)
{
    const size_t marks = (size_t)smaller_known((int64_t)strspn(text, BLOCK_MARKS), MOST_MARKS);
    const char *words = text + marks;

    cmark_parser_feed(parser, text, marks);
    if (text_starts_with(text, "<!--"))
        feed(parser, "<!--");
    /* With another backtick on their line, three of them open no fence. */
    if (*words)
        feed(parser, strchr(words, '`') ? "x`" : "x");
    feed(parser, *words && strstr(text, "-->") ? "-->\n" : "\n");
}

static void mark(const struct outline *outline, int first, int last, enum outline_kind kind)
{
    for (int number = first; number <= last && (size_t)number <= outline->count; number++) {
        struct outline_line *line = &outline->items[number - 1];

        if (*line->text || kind == OUTLINE_FENCE || kind == OUTLINE_COMMENT)
            line->kind = kind;
        line->opens_block = number == first;
    }
}

/* cmark-gfm's own last line of a comment is one short. */
static int comment_end(cmark_node *comment)
{
    int last = cmark_node_get_start_line(comment) - 1;

    for (const char *at = cmark_node_get_literal(comment); *at; at++)
        last += *at == '\n';
    return last;
}

static bool is_underline(const char *text)
{
    return *text == '=' && !text[strspn(text, "=")];
}

static void mark_heading(const struct outline *outline, cmark_node *heading)
{
    const int end = cmark_node_get_end_line(heading);
    int first = cmark_node_get_start_line(heading);
    int last = first;
    const char *text = outline->items[first - 1].text;

    if (*text != '#' || !is_space(text[strspn(text, "#")])) {
        mark(outline, first, end, OUTLINE_TEXT);
        while (last < end && !is_underline(outline->items[last - 1].text))
            last++;
        if (last == first || !is_underline(outline->items[last - 1].text))
            return;
        first = last - 1;
    }
    mark(outline, first, last, OUTLINE_HEADING);
    outline->items[first - 1].level = (size_t)cmark_node_get_heading_level(heading);
}

/* A block may claim the first line of the next one, which then takes it back. */
static void mark_block(const struct outline *outline, cmark_node *block, bool is_outermost)
{
    const cmark_node_type type = cmark_node_get_type(block);
    const int first = cmark_node_get_start_line(block);
    const int last = cmark_node_get_end_line(block);

    if (type == CMARK_NODE_CODE_BLOCK)
        mark(outline, first, last, OUTLINE_FENCE);
    else if (type == CMARK_NODE_ITEM)
        mark(outline, first, last, OUTLINE_ITEM);
    else if (is_outermost && type == CMARK_NODE_HEADING)
        mark_heading(outline, block);
    else if (is_outermost && type == CMARK_NODE_HTML_BLOCK)
        mark(outline, first, comment_end(block), OUTLINE_COMMENT);
    else if (is_outermost)
        mark(outline, first, last, OUTLINE_TEXT);
}

struct outline outline_read(struct arena *arena, const char *text)
{
    const struct outline outline = split_lines(arena, text);

    if (!outline.items)
        return outline;
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_DEFAULT);

    for (size_t i = 0; i < outline.count; i++)
        feed_line(parser, outline.items[i].text);
    cmark_node *document = cmark_parser_finish(parser);
    cmark_iter *walk = cmark_iter_new(document);

    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(walk);

        if (event == CMARK_EVENT_ENTER)
            mark_block(&outline, node, cmark_node_parent(node) == document);
    }
    cmark_iter_free(walk);
    cmark_node_free(document);
    cmark_parser_free(parser);
    return outline;
}

bool outline_is_content(const struct outline_line *line)
{
    return line->kind != OUTLINE_BLANK && line->kind != OUTLINE_FENCE &&
           line->kind != OUTLINE_COMMENT;
}
