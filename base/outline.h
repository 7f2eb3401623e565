/* The structure of a Markdown text, line by line, as cmark-gfm reads it. */
#ifndef BASE_OUTLINE_H
#define BASE_OUTLINE_H

#include "base/arena.h"

enum outline_kind {
    OUTLINE_TEXT, /* a paragraph, a table, a quotation or a rule */
    OUTLINE_BLANK,
    OUTLINE_HEADING, /* with its underline, if it has one */
    OUTLINE_ITEM,
    OUTLINE_FENCE, /* with the lines that open and close it */
    OUTLINE_COMMENT
};

struct outline_line {
    const char *text; /* as written, but trimmed */
    int64_t number;
    size_t indent; /* in spaces and tabs; it tells how items are nested */
    enum outline_kind kind;
    bool opens_block; /* else it goes on with the block of the line before */
    size_t level;     /* of a heading */
};

struct outline {
    struct outline_line *items;
    size_t count;
};

/*
 * Agents indent freely, wrap Markdown in tags, and draw a rule right under a sentence. So, unlike
 * in CommonMark, indenting makes no code, a tag hides nothing, and dashes make no heading.
 */
struct outline outline_read(struct arena *arena, const char *text);

/* False for a blank line, and for code and comments: what they hold is an example. */
bool outline_is_content(const struct outline_line *line);

#endif
