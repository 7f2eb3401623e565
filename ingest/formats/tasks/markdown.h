/* The outline of a Markdown text: its front matter, its headings and its checkboxes. */
#ifndef INGEST_TASKS_MARKDOWN_H
#define INGEST_TASKS_MARKDOWN_H

#include "base/outline.h"
#include "ingest/import.h"

struct heading {
    const char *text; /* without emphasis */
    int64_t line;
    size_t level;
    const struct heading *above; /* the one whose section it is in; may be NULL */
};

struct checkbox {
    char mark;        /* what stands between the brackets */
    const char *text; /* the rest of the line, as written */
    int64_t line;
    const struct heading *heading; /* may be NULL */
};

struct markdown {
    const char *front_matter; /* with its opening dashes, so that lines count right; may be NULL */
    const char *title;        /* the first heading, unless a checkbox comes first; may be NULL */
    struct outline body;
    int64_t front_lines; /* to add to the numbers of its lines */
    ARRAY(const struct heading *) headings;
    ARRAY(struct checkbox) boxes;
    struct strings prose; /* the lines that are neither of those, nor indented under a checkbox */
};

/* Code blocks and comments are passed over: what they hold is an example. */
struct markdown markdown_read(struct arena *arena, const char *text);

/* The same for the whole of the source. */
int markdown_load(struct import *import, struct markdown *markdown, struct error *err);

/* Whether the front matter has this key at its top. It need not be valid YAML. */
bool markdown_has_key(const struct markdown *markdown, const char *key);

/* Whether the front matter is that of an agent, a command, a skill, a rule or an issue form. */
bool markdown_is_definition(const struct markdown *markdown);

/*
 * The text without the marks of bold type, code and striking out. Stored ids are made from it, so
 * it is not rendered: links, tags and "__init__" stay as they are written.
 */
const char *markdown_plain(struct arena *arena, const char *text);

#endif
