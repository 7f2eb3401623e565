/* Lines of Markdown as plain text, and the values that labels and headings give in them. */
#ifndef INGEST_TASKS_PASSAGE_H
#define INGEST_TASKS_PASSAGE_H

#include "ingest/formats/tasks/markdown.h"

struct plain_line {
    const char *text;  /* without emphasis, and without its bullet, checkbox, hashes or emoji */
    const char *lower; /* the same in lower case */
    int64_t number;
    size_t level; /* of a heading, else 0 */
    bool is_item;
    bool is_indented;
    int64_t ticked; /* UNKNOWN unless it has a checkbox */
};

struct passage {
    const struct plain_line *items;
    size_t count;
};

/* All but blank lines, code and comments. */
struct passage passage_of(struct arena *arena, const struct markdown *markdown);

/*
 * The value of "Label: value", also after a "|", or the line under a label that stands alone.
 * NULL if there is none, or only a template's placeholder. The labels are in lower case.
 */
const char *passage_value_at(struct passage passage, size_t index, const char *const *labels);

/* The first such value. */
const char *passage_value(struct passage passage, const char *const *labels);

#endif
